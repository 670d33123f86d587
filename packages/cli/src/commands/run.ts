import { badArgument, parseJson, unwrap } from "#core";
import { loadScreens, valueText, visible } from "#toolkiln";
import type { CommandSpec } from "../command.js";
import {
  BRIDGE,
  flag,
  GUARD_FLAGS,
  MODEL_FLAGS,
  RUN_LIMIT_FLAGS,
  TRUST_FLAGS,
} from "../flags/flags.js";
import { originOf, readInput, readJsonInput } from "../flags/input.js";
import type { Invocation } from "../invocation.js";
import { paint, report } from "../output/report.js";

const CONFIRM = flag("-y, --yes", "allow the effects that a tool wants confirmed");

export const run: CommandSpec = {
  usage: "run <name> [request]",
  summary: "run a tool on a JSON request: an argument, a file or stdin",
  flags: [
    flag("-f, --file <file>", "read the request from a file"),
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
    // A file or a pipe gets the very text that the tool returned.
    return report(outcome, (value) => [
      process.stdout.isTTY ? visible(valueText(value)) : valueText(value),
    ]);
  },
};

export const test: CommandSpec = {
  usage: "test <name>",
  summary: "run a tool's saved cases; an approved tool's effects really happen",
  flags: [CONFIRM, ...GUARD_FLAGS, ...TRUST_FLAGS, BRIDGE, ...MODEL_FLAGS],
  examples: ["toolkiln test slugify"],

  async run({ toolbox }: Invocation, name: string) {
    const { testsView } = await loadScreens();
    const tests = unwrap(await toolbox.testTool(name));
    if (tests.cases.length === 0)
      return report({ ok: true, value: tests }, () => [`${name} has no cases.`]);
    const lines = testsView(paint, tests);
    if (tests.passed > 0) return { result: { ok: true, value: tests }, lines };
    const message = `${name} was not tested, as it is not approved here. Review and approve it.`;
    const details = { reason: "not approved", name };
    return { result: { ok: false, error: { code: "denied", message, details } }, lines };
  },
};

async function readRequest(
  argument: string | undefined,
  file: string | undefined,
): Promise<unknown> {
  if (argument !== undefined && file !== undefined) {
    throw badArgument("request", "Give the request as an argument or with --file, not both.");
  }
  if (file !== undefined) return readJsonInput(file);
  if (argument !== undefined && argument !== "-") return parseJson(argument, "The request");
  const piped = argument === "-" || !process.stdin.isTTY ? await readInput("-") : "";
  return piped.trim() ? parseJson(piped, originOf("-")) : {};
}
