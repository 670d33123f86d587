import { randomUUID } from "node:crypto";
import {
  acceptedContent,
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type InputRequiredResult,
  inputRequired,
  type ProtocolEra,
  type Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { LRUCache } from "lru-cache";
import { isRecord, onAbort } from "#core";
import { failed } from "../results.js";
import { Call, type Form, type Reply, type Work } from "./call.js";
import { ProgressNotifier } from "./progress.js";

/** One `tools/call` request. */
interface Turn {
  server: Server;
  era: ProtocolEra;
  context: ServerContext;
}

type CallReply = CallToolResult | InputRequiredResult;

const PATIENCE_MS = 10 * 60_000;
/** A run keeps its worker while it waits, so forgotten prompts may take only half of the pool. */
const MOST_WAITING = 16;
const MOST_PAUSED = 256;

const EXPIRED =
  "That prompt is no longer open, so its answer was not used, and nothing was run again. " +
  "A tool that was waiting for it has been stopped; a proposal is still waiting for a person.";

/**
 * Sees calls through their prompts. An older client is asked in the middle of its request. A newer
 * one is answered with `inputRequired`, and sends the request again with the reply: that request
 * takes up the call that is waiting, so that nothing is run or drafted twice.
 */
export class Calls {
  /** By `requestState`, which cannot be guessed and works once. */
  readonly #waiting = new LRUCache<string, Call>({
    max: MOST_WAITING,
    ttl: PATIENCE_MS,
    ttlAutopurge: true,
    dispose: (call, state, reason) => {
      if (reason !== "delete" && call.giveUp()) this.#paused.set(state, call);
    },
  });
  /** Calls that paused when their prompt closed. A late reply is not used, but is told the run's id. */
  readonly #paused = new LRUCache<string, Call>({ max: MOST_PAUSED });

  constructor(private readonly knowsClient: boolean) {}

  async handle(turn: Turn, name: string, work: Work): Promise<CallReply> {
    const { requestState, inputResponses } = turn.context.mcpReq;
    const state = requestState<string>();
    if (state === undefined) return this.#attend(turn, new Call(name, this.#obstacle(turn), work));

    const call = this.#waiting.get(state) ?? this.#paused.get(state);
    if (call?.name !== name) return failed(EXPIRED);
    this.#waiting.delete(state);
    call.reply(acceptedContent(inputResponses, "reply") ?? unfilled(inputResponses?.reply));
    return this.#attend(turn, call);
  }

  stop(): void {
    for (const call of this.#waiting.values()) call.giveUp();
    this.#waiting.clear();
  }

  async #attend({ era, context }: Turn, call: Call): Promise<CallReply> {
    const { signal } = context.mcpReq;
    const progress = new ProgressNotifier(context);
    call.listener = (event) => progress.show(event);
    const forget = onAbort([signal], () => call.giveUp());
    try {
      for (;;) {
        const next = await call.next();
        if ("result" in next) return next.result;
        if (era === "modern") return this.#setAside(call, next.form);
        call.reply(await elicit(context, next.form));
      }
    } finally {
      forget();
      call.listener = undefined;
      progress.stop();
    }
  }

  #setAside(call: Call, form: Form): InputRequiredResult {
    const requestState = randomUUID();
    this.#waiting.set(requestState, call);
    return inputRequired({ inputRequests: { reply: inputRequired.elicit(form) }, requestState });
  }

  #obstacle({ server, era, context }: Turn): string | undefined {
    const declared: ClientCapabilities | undefined =
      era === "modern"
        ? Reflect.get(context.mcpReq.envelope ?? {}, CLIENT_CAPABILITIES_META_KEY)
        : server.getClientCapabilities();
    const prompts = declared?.elicitation;
    // A client that names no kind of prompt has forms.
    if (!prompts || (prompts.url && !prompts.form)) return "this client cannot ask a person";
    return this.knowsClient ? undefined : "a server with no token takes no approvals over HTTP";
  }
}

/** A prompt that fails, times out or comes back malformed was not answered. */
async function elicit({ mcpReq }: ServerContext, form: Form): Promise<Reply> {
  const options = { relatedRequestId: mcpReq.id, signal: mcpReq.signal, timeout: PATIENCE_MS };
  const answer = await mcpReq.elicitInput(form, options).catch(() => undefined);
  return (answer?.action === "accept" && answer.content) || unfilled(answer);
}

/** To decline is to say no. To dismiss a prompt is to say nothing. */
function unfilled(answer: unknown): Reply {
  return isRecord(answer) && answer.action === "decline" ? { declined: true } : {};
}
