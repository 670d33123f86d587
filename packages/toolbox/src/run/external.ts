import {
  DEFAULT_LIMITS,
  type ExternalTool,
  Failure,
  findJsonFault,
  formatTime,
  type Json,
  messageOf,
  throwIfAborted,
  untilAborted,
} from "#core";
import { encodeRequest } from "./request.js";
import { limitsOf, type Run } from "./run.js";

/** Runs one of the host's own functions. It cannot be killed, only signalled and left behind. */
export async function runExternal(
  run: Run,
  name: string,
  tool: ExternalTool,
  given: unknown,
): Promise<Json> {
  const { host } = run;
  const request: Json = JSON.parse(await encodeRequest(name, tool.requestSchema, given));
  // A tool's call has raised `std::call` already, and is under that tool's clock.
  if (run.caller) return invoke(run, name, tool, request, run.caller.call.signal);

  const { maxTime } = limitsOf(run, DEFAULT_LIMITS);
  await host.require({
    effect: "std::call",
    message: `Call ${name}`,
    data: {
      tool: name,
      callers: [],
      name,
      request,
      external: true,
      readOnly: tool.readOnly ?? false,
    },
    fallback: "proceed",
  });

  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), maxTime);
  try {
    const signal = AbortSignal.any([deadline.signal, run.signal ?? []].flat());
    return await invoke(run, name, tool, request, signal);
  } catch (thrown) {
    if (!deadline.signal.aborted) throw thrown;
    throw new Failure("time_limit", `${name} did not finish within ${formatTime(maxTime)}.`, {
      maxTime,
    });
  } finally {
    clearTimeout(timer);
  }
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
    throw new Failure("tool_error", `${name} failed: ${messageOf(thrown)}`, {});
  });

  const fault = findJsonFault(value, "result");
  if (!fault) return JSON.parse(JSON.stringify(value ?? null));
  const message = `${name} returned what cannot be passed on: ${fault.message}.`;
  throw fault.tooLarge
    ? new Failure("too_large", message, { what: "result" })
    : new Failure("invalid_result", message, { path: fault.path });
}
