import type { CommandSpec } from "../command.js";
import {
  BRIDGE,
  flag,
  GUARD_FLAGS,
  MODEL_FLAGS,
  RUN_LIMIT_FLAGS,
  TRUST_FLAGS,
} from "../flags/flags.js";
import { readRequest } from "../flags/input.js";
import type { Invocation } from "../invocation.js";
import { runReport } from "../output/report.js";

export const CONFIRM = flag("-y, --yes", "allow the effects that a tool wants confirmed");
export const REQUEST_FILE = flag("-f, --file <file>", "read the request from a file");

export const run: CommandSpec = {
  usage: "run <name> [request]",
  summary: "run a tool on a JSON request: an argument, a file or stdin",
  flags: [
    REQUEST_FILE,
    CONFIRM,
    ...RUN_LIMIT_FLAGS,
    ...GUARD_FLAGS,
    ...TRUST_FLAGS,
    BRIDGE,
    ...MODEL_FLAGS,
  ],
  examples: [
    `toolkiln run slugify '{"title": "Hello, World"}'`,
    "toolkiln run slugify --file request.json --json",
    "cat request.json | toolkiln run slugify",
  ],

  async run({ toolbox, flags }: Invocation<{ file?: string }>, name: string, argument?: string) {
    const { maxTime, maxCost } = flags;
    const outcome = await toolbox.runTool(name, await readRequest(argument, flags.file), {
      maxTime,
      maxCost,
    });
    return runReport(outcome);
  },
};
