import { describeCauses, findJsonFault, MAX } from "#core/portable";
import { describeError, inspect } from "./inspect.js";
import { tell } from "./port.js";
import { sendTape } from "./tape.js";

const { stringify } = JSON;
const { keys } = Object;
const MOST_ERROR_TEXT = 65_536;

/** For each error that the host's refusal became, its effect. A copy of one is not in here. */
export const refusedEffects = new WeakMap<object, number>();

/** The probes that the tool has passed, if its bundle has any. See coverage/. */
export const reached: Record<number, true> = Object.create(null);

export let ended = false;

/** Run just before the ending is reported. */
export const lastWords: (() => void)[] = [];

/** Only the first ending counts. */
export function end(report: () => void): void {
  if (ended) return;
  for (const say of lastWords) say();
  sendTape();
  const probes = keys(reached);
  if (probes.length > 0) tell("reached", `${probes}`);
  report();
  ended = true;
}

export function endWithResult(result: unknown): void {
  const written = toJson(result, "result");
  if ("text" in written) end(() => tell("returned", written.text));
  else if (written.tooLarge) end(() => tell("tooLarge", "result", written.message));
  else end(() => tell("notJson", written.path, written.message));
}

export function endWithThrown(thrown: unknown): void {
  let text = "a value that cannot be shown";
  let stack = "";
  let effect = "";
  try {
    effect = `${refusedEffects.get(thrown as object) ?? ""}`;
    text = describe(thrown).slice(0, MOST_ERROR_TEXT);
    if (thrown instanceof Error) stack = `${thrown.stack}`.slice(-MOST_ERROR_TEXT);
    text += describeCauses(thrown, describe).slice(0, MOST_ERROR_TEXT);
  } catch {
    // A getter threw. The run ends all the same, with what was read before it.
  }
  end(() => tell("threw", text, stack, effect));
}

function describe(thrown: unknown): string {
  return thrown instanceof Error ? describeError(thrown) : inspect(thrown);
}

/** Runs a callback of the tool's that has no caller to throw to. */
export function runDetached(callback: () => void): void {
  try {
    if (!ended) callback();
  } catch (thrown) {
    endWithThrown(thrown);
  }
}

type Written = { text: string } | NonNullable<ReturnType<typeof findJsonFault>>;

/** A value's JSON text, or why it has none. */
export function toJson(value: unknown, root: string): Written {
  const fault = findJsonFault(value, root);
  if (fault) return fault;
  const text = stringify(value) ?? "null";
  if (text.length <= MAX.payloadBytes) return { text };
  const message = `${root} is over ${MAX.payloadBytes / 2 ** 20} MB`;
  return { path: root, message, tooLarge: true };
}
