import { attempt, invalidArgument, own, parseCount } from "#core";
import { misspeltKeys, requestText } from "#toolbox";
import { bound, type Toolbox } from "#toolkiln";
import { unrounded } from "../schema/arguments.js";
import { answerText } from "./answer-text.js";
import { type BuiltIn, runBuiltIn } from "./built-in.js";
import { Catalog, definitionOf } from "./catalog.js";
import { getToolTypes, runCode } from "./code.js";
import { callTool, getToolDetails, searchTools } from "./discovery.js";
import type { AgentMode, AgentTools, AgentToolsOptions } from "./types.js";

const BUILT_INS: Record<AgentMode, BuiltIn[]> = {
  all: [],
  search: [searchTools, getToolDetails, callTool],
  code: [searchTools, getToolTypes, callTool, runCode],
};

/**
 * Offers a toolbox, with its external tools, to an agent. It is read afresh for each list and
 * call, so a tool that any process saves can be called at once. Throws for a bad option.
 */
export function agentTools(toolbox: Toolbox, options: AgentToolsOptions = {}): AgentTools {
  const { mode = "all", maxResultLength = 20_000, readOnly = false } = options;
  const builtIns = own(BUILT_INS, mode);
  if (!builtIns) throw invalidArgument("mode", '"all", "search" or "code"', mode);
  if (typeof readOnly !== "boolean") throw invalidArgument("readOnly", "true or false", readOnly);
  parseCount("maxResultLength", maxResultLength, 1);
  bound(toolbox);
  misspeltKeys(options, ["mode", "maxResultLength", "readOnly"]);

  return {
    async list(callOptions) {
      if (mode !== "all") {
        return builtIns.map((tool) =>
          definitionOf({ ...tool, readOnly: readOnly || "read" in tool }),
        );
      }
      return (await new Catalog(toolbox, readOnly, callOptions).entries()).map(definitionOf);
    },

    async call(name, args, callOptions) {
      const start = performance.now();
      const catalog = new Catalog(toolbox, readOnly, callOptions);
      const builtIn = builtIns.find((tool) => tool.name === name);
      // A model that has found a tool often calls it by its own name, so every mode allows that.
      const result = await attempt(() => {
        // Arguments are walked before they are validated, and a getter of theirs may throw.
        if (typeof args === "object") requestText(String(name), args);
        return builtIn
          ? runBuiltIn(builtIn, args, catalog)
          : catalog.run(String(name), unrounded(args));
      });
      const outcome = result.ok ? result.value : result;
      // A schema that is cut short is of no use, and what the catalog says is bounded already.
      const whole = outcome.ok && builtIn !== undefined && "read" in builtIn;
      return {
        usage: { ms: performance.now() - start, cost: 0 },
        logs: [],
        runId: "",
        ...outcome,
        ...answerText(outcome, whole ? Number.POSITIVE_INFINITY : maxResultLength),
      };
    },
  };
}
