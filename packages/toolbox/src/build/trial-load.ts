import { checkFailed, Failure, formatTime, type ToolkilnError, trailerStart } from "#core";
import { runBundle } from "#sandbox";
import type { Host } from "../host/host.js";
import type { Code } from "./candidate.js";

const START_TIME = 10_000;
const NO_MAIN = "\nmodule.exports = { main: () => null };\n";

/**
 * Starts a bundle's packages and modules, sealed, and does not call the tool. Throws `check_failed`
 * if they cannot start. One that asks for an effect so early proves nothing, and passes.
 */
export async function assertStarts(
  host: Host,
  { name, digest, manifest, files }: Code,
): Promise<void> {
  const bundle = files["bundle.js"];
  const end = trailerStart(bundle) < 0 ? bundle.length : trailerStart(bundle);
  let asked = false;
  const { result } = await runBundle({
    name,
    bundle: { key: `start ${digest}`, code: bundle.slice(0, end) + NO_MAIN + bundle.slice(end) },
    request: "{}",
    limits: { maxTime: START_TIME, maxCost: 0, maxMemory: manifest.maxMemory },
    async effects() {
      asked = true;
      throw new Failure("denied", "A trial start has no effects.", { reason: "sealed" });
    },
    signal: host.options.signal,
    ...host.share(),
    control: { pinnedTime: Date.now(), sealed: true, seed: "" },
  });
  if (result.ok) return;
  if (/aborted|sandbox_error/.test(result.error.code)) throw Failure.from(result.error);
  if (!asked) throw checkFailed([{ message: `It cannot start. ${causeOf(result.error)}` }]);
}

function causeOf(error: ToolkilnError): string {
  if (error.code === "time_limit")
    return `Its imports took over ${formatTime(START_TIME)} to load.`;
  const stack = error.code === "tool_error" ? (error.details.stack ?? "") : "";
  const owner = /node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(stack)?.[1];
  if (!owner) return error.message;
  const instead = "Use a package that is made for browsers or web workers, or do without it.";
  return `In the package ${owner}: ${error.message.replace(/\.?$/, ".")} ${instead}`;
}
