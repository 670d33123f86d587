import { createHash } from "node:crypto";
import { DEFAULT_LIMITS, invalidArgument } from "#core";
import { warmUp } from "#sandbox";
import { schemasOf } from "../build/reach.js";
import { execute } from "./execute.js";
import { Run, type RunOptions, type RunOutcome } from "./run.js";

/** The space keeps it apart from the name of any tool. */
const SCRIPT = "the script";

/**
 * Typechecks and runs an agent's script: the body of an async function, with `call` in scope.
 * It may do nothing but call tools, which the agent could have called one by one.
 */
export function runCode(source: string, options?: RunOptions): Promise<RunOutcome> {
  return Run.frame(
    options,
    async (run) => {
      if (typeof source !== "string") throw invalidArgument("source", "TypeScript text", source);
      warmUp();
      const { compileScript } = await import("#compiler");
      const limits = DEFAULT_LIMITS;
      const { bundle, tools } = await compileScript({
        source,
        limits,
        schemasOf: (names) => schemasOf(run.host, names),
      });
      const digest = createHash("sha256").update(bundle).digest("hex");
      return execute(
        run,
        { name: SCRIPT, digest, bundle, source, limits, permissions: { tools } },
        "{}",
      );
    },
    { subject: { name: SCRIPT, kind: "script" } },
  );
}
