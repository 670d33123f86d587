import {
  Failure,
  type Model,
  type ModelCall,
  type ModelReply,
  type ModelRole,
  type Price,
} from "#core";

/** What a scripted model answers: the text, the whole reply, or a function that gives either. */
export type Reply =
  string | ModelReply | ((call: ModelCall) => string | ModelReply | Promise<string | ModelReply>);

export interface ScriptedModel extends Model {
  /** Every call so far, in order. */
  calls: ModelCall[];
}

/**
 * A model for tests, which answers each role from a script. A list is used up in order, and a
 * single reply repeats. A call with no reply left ends as `model_error`. Free unless given a price.
 */
export function scriptedModel(
  script: Partial<Record<ModelRole, Reply | Reply[]>>,
  { price = { input: 0, output: 0 } }: { price?: Price } = {},
): ScriptedModel {
  const calls: ModelCall[] = [];
  const turns = new Map<ModelRole, number>();

  async function complete(call: ModelCall): Promise<ModelReply> {
    const turn = turns.get(call.role) ?? 0;
    turns.set(call.role, turn + 1);
    // The caller may go on to add to its list of messages.
    calls.push({ ...call, messages: [...call.messages] });
    const replies = script[call.role];
    const next = Array.isArray(replies) ? replies[turn] : replies;
    if (next === undefined) throw outOfReplies(call.role, turn);
    const reply = typeof next === "function" ? await next(call) : next;
    return typeof reply === "string" ? { text: reply } : reply;
  }

  return { name: "scripted", price, calls, complete };
}

function outOfReplies(role: ModelRole, turn: number): Failure {
  const message = `The scripted model has no reply for ${role} call ${turn + 1}. Add one to the script's "${role}".`;
  return new Failure("model_error", message, { model: "scripted" });
}
