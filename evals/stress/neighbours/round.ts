import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { errnoOf, type Options } from "#core";
import type { Toolbox } from "#toolkiln";
import { until, workersOf } from "../rig/processes.js";
import { BAD, type BadTool } from "./bad.js";
import { GOOD, type GoodTool } from "./good.js";
import type { CountingServer } from "./server.js";

export interface Round {
  /** Has the good tools and the bad. */
  shared: Toolbox;
  /** Has only the good. */
  apart: Toolbox;
  /** For the runs in `shared`. */
  options: Options;
  server: CountingServer;
  random(): number;
  /** The bad tools begin, and the worker is killed, at random moments within this time. */
  spreadMs: number;
  /** Is given the most POSTs that each run may ever have made, by its id. */
  allowed: Map<string, number>;
}

const MOST_RUNS_A_CALLER = 1000;

/**
 * Runs each bad tool once and kills one worker, while callers run the good tools over and over.
 * No run outlasts its round, so none is killed twice. Gives the good runs in each toolbox.
 */
export async function playRound(round: Round): Promise<{ shared: number; apart: number }> {
  const moment = (): Promise<void> => sleep(round.random() * round.spreadMs);
  const good = { shared: 0, apart: 0 };
  let troubled = true;
  const trouble = allEnded([
    ...Object.entries(BAD).map((tool) => moment().then(() => runBad(round, tool))),
    moment().then(() => until("a worker is killed", () => killWorker(round.random()))),
  ]).finally(() => {
    troubled = false;
  });
  const caller = async (where: keyof typeof good, tool: [string, GoodTool]): Promise<void> => {
    for (let runs = 0; troubled && runs < MOST_RUNS_A_CALLER; runs++) {
      await runGood(round, where, tool);
      good[where]++;
      await sleep(50);
    }
  };
  const callers = (["shared", "shared", "apart"] as const).flatMap((where) =>
    Object.entries(GOOD).map((tool) => caller(where, tool)),
  );
  await allEnded([trouble, ...callers]);
  return good;
}

async function runGood(
  round: Round,
  where: "shared" | "apart",
  [name, tool]: [string, GoodTool],
): Promise<void> {
  const id = newId(round, name, tool.posts);
  const heard: string[] = [];
  const outcome = await round[where].runTool(
    name,
    { id },
    {
      ...(where === "shared" && round.options),
      onEvent(event) {
        if (event.type !== "log") return;
        heard.push(event.name === name ? event.text : `[${event.name}] ${event.text}`);
      },
    },
  );
  if (!outcome.ok) assert.fail(`${id} (${where}) failed: ${JSON.stringify(outcome.error)}`);
  const posts = round.server.posts.get(id) ?? [];
  assert.equal(posts.length, tool.posts, `${id} made ${posts.length} POSTs.`);
  const { value, logs } = tool.expected(id, posts);
  assert.deepEqual(
    { id, value: outcome.value, logs: outcome.logs, heard },
    { id, value, logs, heard: logs },
  );
}

async function runBad(round: Round, [name, { code }]: [string, BadTool]): Promise<void> {
  const outcome = await round.shared.runTool(name, { id: newId(round, name, 1) }, round.options);
  if (outcome.ok) assert.fail(`${name} succeeded.`);
  assert.equal(outcome.error.code, code, `${name} ended as ${JSON.stringify(outcome.error)}`);
}

function newId({ allowed }: Round, name: string, posts: number): string {
  const id = `${name}-${randomUUID()}`;
  allowed.set(id, posts);
  return id;
}

/** False if there is no worker just now, or if the chosen one has ended by itself. */
function killWorker(choice: number): boolean {
  const workers = workersOf(process.pid);
  const worker = workers[Math.floor(choice * workers.length)];
  try {
    return worker !== undefined && process.kill(worker.pid, "SIGKILL");
  } catch (thrown) {
    if (errnoOf(thrown) === "ESRCH") return false;
    throw thrown;
  }
}

/** Fails only once all have ended, so that no run or kill spills into the next scenario. */
async function allEnded(work: Promise<void>[]): Promise<void> {
  await Promise.allSettled(work);
  await Promise.all(work);
}
