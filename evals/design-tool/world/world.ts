import type { Permissions } from "#core";
import { type TemporaryToolbox, temporaryToolbox } from "#toolkiln";
import type { HiddenCase, Task } from "../task.js";
import { startServer, type TaskServer } from "./server.js";

const TOKEN = "token-of-the-task-server";

/** A toolbox whose tools can reach nothing but one task's server and workspace. */
export interface World {
  /** With the server's address in its purpose and its sources. */
  task: Task;
  toolbox: TemporaryToolbox;
  server: TaskServer;
}

export async function withWorld<T>(task: Task, work: (world: World) => Promise<T>): Promise<T> {
  const server = await startServer(task.token && TOKEN);
  const toolbox = temporaryToolbox({
    allow: ceilingFor(task, server.host),
    secrets: task.token ? { [task.token]: TOKEN } : {},
    env: {},
  });
  try {
    return await work({ task: placedAt(task, server.host), toolbox, server });
  } finally {
    await toolbox.close();
    server.close();
  }
}

/** Only what some case of the task makes use of. */
function ceilingFor({ cases, token }: Task, host: string): Permissions {
  const uses = (part: keyof HiddenCase): boolean => cases.some((hidden) => part in hidden);
  return {
    ...(uses("server") && { net: [host] }),
    ...(token && { secrets: { [token]: [host] } }),
    ...(uses("files") && { read: ["."] }),
    ...(uses("writes") && { write: ["."] }),
    ...(uses("model") && { llm: true }),
  };
}

export function placedAt(task: Task, host: string): Task {
  const place = (text: string): string => text.replaceAll("{{host}}", host);
  const { purpose, reference, wrong } = task;
  return { ...task, purpose: place(purpose), reference: place(reference), wrong: place(wrong) };
}
