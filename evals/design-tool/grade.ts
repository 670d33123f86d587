import { excerpt, type Json, type Result, sameJson, unwrap } from "#core";
import type { HiddenCase } from "./task.js";
import { NO_EMBEDDINGS, standInModel } from "./world/model.js";
import { changedFiles, resetFiles } from "./world/workspace.js";
import type { World } from "./world/world.js";

/** Room for a tool that waits between retries. */
const CASE_TIME = "30s";

export interface Grade {
  /** The share of the hidden cases that pass, from 0 to 1. */
  score: number;
  faults: string[];
}

/** Runs the hidden cases on the tool that is saved under the task's name. */
export async function grade(world: World): Promise<Grade> {
  const { cases } = world.task;
  const faults: string[] = [];
  for (const [index, hidden] of cases.entries()) {
    const fault = await faultIn(world, hidden);
    if (fault) faults.push(`Case ${index + 1}: ${fault}.`);
  }
  return { score: 1 - faults.length / cases.length, faults };
}

/** Saves a source of the task's own under the task's name. */
export async function saveSource({ task, toolbox }: World, source: string): Promise<void> {
  const { name, purpose, request } = task;
  unwrap(await toolbox.writeTool({ name, purpose, request, source }));
}

async function faultIn(
  { task, toolbox, server }: World,
  hidden: HiddenCase,
): Promise<string | undefined> {
  await resetFiles(toolbox.workspace, hidden.files);
  const sent = server.serve(hidden.server);
  const model = standInModel(hidden.model);

  const options = { model, embedModel: NO_EMBEDDINGS, maxTime: CASE_TIME };
  const result = await toolbox.runTool(task.name, hidden.request, options);

  const written = await changedFiles(toolbox.workspace, hidden.files);
  return (
    resultFault(result, hidden.expected) ??
    difference("it wrote", written, hidden.writes ?? {}) ??
    difference("it sent", sent, hidden.sends ?? []) ??
    difference("its model calls were", model.calls.length, Object.keys(hidden.model ?? {}).length)
  );
}

function resultFault(result: Result<Json>, expected: Json | undefined): string | undefined {
  if (result.ok) {
    return expected === undefined
      ? `it gave ${excerpt(result.value)}, and should have thrown`
      : difference("it gave", result.value, expected);
  }
  const { code, message } = result.error;
  if (expected === undefined && code === "tool_error") return undefined;
  return `it ended as ${code} (${message})`;
}

function difference(what: string, actual: unknown, wanted: unknown): string | undefined {
  if (sameJson(actual, wanted)) return undefined;
  return `${what} ${excerpt(actual, 200)}, not ${excerpt(wanted, 200)}`;
}
