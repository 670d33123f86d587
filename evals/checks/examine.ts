import {
  type Answer,
  type ErrorCode,
  excerpt,
  type Json,
  type JsonSchema,
  sameJson,
  type ToolkilnError,
} from "#core";
import { describeAnswer } from "#toolbox";
import type { Toolbox } from "#toolkiln";
import type { Program } from "./programs.js";

/** What the checks made of one program. */
export type Finding =
  | { program: Program; outcome: "refused"; cause: string }
  | (Saved & { outcome: "failed"; cause: string; casesPassed: number })
  | (Saved & { outcome: "passed" });

export interface Saved {
  program: Program;
  name: string;
  requestSchema: JsonSchema;
}

/** These say nothing about a program, so counting one as a catch would flatter the checks. */
const BREAKDOWNS: readonly ErrorCode[] = ["aborted", "io_error", "sandbox_error"];

/** Saves a program as a user would, and runs its cases in order until one fails. */
export async function examine(toolbox: Toolbox, program: Program): Promise<Finding> {
  const { purpose, request, source, cases } = program;
  const name = `line${program.line}`;
  const written = await toolbox.writeTool({ name, purpose, request, source });
  if (!written.ok)
    return { program, outcome: "refused", cause: faultOf(name, written.error).message };

  const saved = { program, name, requestSchema: written.value.meta.requestSchema };
  for (const [casesPassed, { request, expected }] of cases.entries()) {
    const answer = await runOnce(toolbox, name, request);
    if ("value" in answer && sameJson(answer.value, expected)) continue;
    const cause = `For ${excerpt(request)} it gives ${describeAnswer(answer)}, not ${excerpt(expected)}.`;
    return { ...saved, outcome: "failed", cause, casesPassed };
  }
  return { ...saved, outcome: "passed" };
}

/** The default limit is as long as the design loop waits for a case. */
export async function runOnce(
  toolbox: Toolbox,
  name: string,
  request: Json,
  maxTime = 10_000,
): Promise<Answer> {
  const result = await toolbox.runTool(name, request, { maxTime });
  return result.ok ? { value: result.value } : { error: faultOf(name, result.error) };
}

function faultOf(name: string, error: ToolkilnError): ToolkilnError {
  if (BREAKDOWNS.includes(error.code))
    throw new Error(`The evaluation stopped at ${name}: ${error.message}`);
  return error;
}
