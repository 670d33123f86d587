import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { parse } from "yaml";
import { formatIssues, messageOf, normalizeText, validatorFor } from "#core";
import { KINDS, TASK_SCHEMA, type Task } from "./task.js";

/** Every task in a folder, by kind and then by name. */
export async function loadTasks(folder: string): Promise<Task[]> {
  const entries = await readdir(folder, { withFileTypes: true });
  const names = entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
  const tasks = await Promise.all(names.sort().map((name) => loadTask(join(folder, name), name)));
  return tasks.sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
}

/** The tasks with one of these names or kinds, or all of them if there is no filter. */
export function selectTasks(tasks: Task[], filters: string[]): Task[] {
  const known = [...KINDS, ...tasks.map(({ name }) => name)];
  const unknown = filters.find((filter) => !known.includes(filter));
  if (unknown !== undefined)
    throw new Error(`No task or kind is called "${unknown}". Choose from: ${known.join(", ")}.`);
  if (filters.length === 0) return tasks;
  return tasks.filter(({ name, kind }) => filters.includes(name) || filters.includes(kind));
}

async function loadTask(dir: string, name: string): Promise<Task> {
  const read = async (file: string): Promise<string> =>
    normalizeText(await readFile(join(dir, file), "utf8"));
  try {
    const task = parse(await read("task.yaml"));
    const issues = (await validatorFor(TASK_SCHEMA))(task, "task");
    if (issues.length > 0) throw new Error(formatIssues(issues));
    const reference = await read("reference.impl.ts");
    return { ...task, name, reference, wrong: await read("wrong.impl.ts") };
  } catch (thrown) {
    throw new Error(`${dir} is not a task: ${messageOf(thrown)}.`);
  }
}
