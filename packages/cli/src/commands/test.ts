import type { CommandSpec } from "../command.js";
import { BRIDGE, flag, GUARD_FLAGS, MODEL_FLAGS, TRUST_FLAGS } from "../flags/flags.js";
import type { Invocation } from "../invocation.js";
import { CONFIRM } from "./run.js";

export const test: CommandSpec = {
  usage: "test [names...]",
  summary: 'run saved cases; in one with no "given", an approved tool\'s effects really happen',
  flags: [
    flag("--all", "test every tool; without --sealed, approved tools really act here too"),
    flag("--sealed", "skip each case that would really act"),
    flag("--junit <file>", "also write the results as JUnit XML"),
    CONFIRM,
    ...GUARD_FLAGS,
    ...TRUST_FLAGS,
    BRIDGE,
    ...MODEL_FLAGS,
  ],
  examples: [
    "toolkiln test slugify",
    "toolkiln test --all --sealed --dir ./tools --junit junit.xml",
  ],

  async run(invocation: Invocation<object>, names: string[]) {
    return (await import("../on-demand.js")).testTools(invocation, names);
  },
};
