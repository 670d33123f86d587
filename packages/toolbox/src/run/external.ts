import {
  DEFAULT_LIMITS,
  describeCauses,
  type ExternalTool,
  Failure,
  formatTime,
  isFailure,
  type Json,
  messageOf,
  throwIfAborted,
  untilAborted,
  withAnySignal,
  writeJson,
} from "#core";
import { encodeRequest } from "./request.js";
import type { Run } from "./run.js";

/** Runs one of the host's own functions. It cannot be killed, only signalled and left behind. */
export async function runExternal(
  run: Run,
  name: string,
  tool: ExternalTool,
  given: unknown,
): Promise<Json> {
  const { host } = run;
  const { readOnly = false } = tool;
  const request: Json = JSON.parse(await encodeRequest(name, tool.requestSchema, given));
  // A tool's call has raised `std::call` already, and is under that tool's clock.
  const { caller } = run.setting;
  if (caller) return invoke(run, name, tool, request, caller.call.signal);

  const { maxTime } = run.limitsFor(DEFAULT_LIMITS);
  await host.require({
    effect: "std::call",
    message: `Call ${name}`,
    data: { tool: name, callers: [], runId: run.id, name, request, external: true, readOnly },
  });

  const work = (signal: AbortSignal): Promise<Json> => invoke(run, name, tool, request, signal);
  return withAnySignal([run.signal], work, maxTime).catch((thrown: unknown) => {
    if (!isFailure(thrown, "aborted") || run.signal?.aborted) throw thrown;
    const message = `${name} did not finish within ${formatTime(maxTime)}.`;
    throw new Failure("time_limit", message, { maxTime });
  });
}

async function invoke(
  { host }: Run,
  name: string,
  tool: ExternalTool,
  request: Json,
  signal: AbortSignal,
): Promise<Json> {
  throwIfAborted(signal);
  const call = async (): Promise<unknown> =>
    tool.run(request, { signal, context: host.options.context });
  const value = await untilAborted(call(), signal).catch((thrown: unknown) => {
    throwIfAborted(signal);
    const message = `${name} failed: ${messageOf(thrown)}${describeCauses(thrown, messageOf)}`;
    throw new Failure("tool_error", message, {});
  });

  const json = writeJson(value, "result");
  if (typeof json === "string") return JSON.parse(json);
  const message = `${name} returned what cannot be passed on: ${json.message}.`;
  throw json.tooLarge
    ? new Failure("too_large", message, { what: "result" })
    : new Failure("invalid_result", message, { path: json.path });
}
