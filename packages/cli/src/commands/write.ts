import type { Option } from "commander";
import { MAX } from "#core";
import type { CommandSpec } from "../command.js";
import {
  BRIDGE,
  flag,
  GUARD_FLAGS,
  LIMIT_FLAGS,
  MODEL_FLAGS,
  repeated,
  YES,
} from "../flags/flags.js";
import { readExamples, readInput } from "../flags/input.js";
import type { Invocation } from "../invocation.js";
import { savedReport } from "../output/saved.js";

export interface ExampleFlags {
  example?: string[];
  examples?: string;
}

export interface BriefFlags extends ExampleFlags {
  purpose: string;
  request?: string;
  replace?: boolean;
}

export const PURPOSE = flag("-p, --purpose <text>", "what the tool is for").makeOptionMandatory();
export const REPLACE = flag("--replace", "save a new version if the name is taken");
export const EXAMPLE_FLAGS: Option[] = [
  flag("--example <json>", '{"request": …, "expected": …}, which must pass (repeatable)', repeated),
  flag("--examples <file>", "a JSON list of such examples"),
];

export const write: CommandSpec = {
  usage: "write <name> <file>",
  summary: "check, test and save a tool that you wrote (- reads stdin)",
  flags: [
    PURPOSE,
    flag("-r, --request <type>", "the request's type (default: the source's Request)"),
    ...EXAMPLE_FLAGS,
    REPLACE,
    YES,
    ...LIMIT_FLAGS,
    ...GUARD_FLAGS,
    BRIDGE,
    ...MODEL_FLAGS,
  ],
  examples: ['toolkiln write slugify ./slugify.ts --purpose "Turns a title into a URL slug"'],

  async run({ toolbox, flags }: Invocation<BriefFlags>, name: string, file: string) {
    const { purpose, request, replace, maxTime, maxCost, maxMemory } = flags;
    const source = await readInput(file, MAX.sourceBytes);
    const examples = await readExamples(flags);
    return savedReport(
      await toolbox.writeTool({
        name,
        purpose,
        request,
        source,
        examples,
        replace,
        maxTime,
        maxCost,
        maxMemory,
      }),
    );
  },
};
