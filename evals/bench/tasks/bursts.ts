// Ways to make many requests at once, each from a run of its own.
import { deepStrictEqual } from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { unwrap } from "#core";
import type { Toolbox } from "#toolkiln";
import { loadPeer, type TanStack, type Vercel } from "../harness/peers.js";
import type { Place } from "../harness/product.js";
import { REQUEST, RESULT, SMALL_TOOL } from "../harness/small-tool.js";
import { watched } from "../harness/stalls.js";
import { fromCallers, timed } from "../harness/timing.js";

export interface Burst {
  /** Of a server that answers with the path. */
  origin: string;
  runs: number;
}

type Get = (url: string) => Promise<unknown>;

/** When the small runs are due, in milliseconds from the start of a burst. */
export const MOMENTS = [10, 250, 500, 750, 1000];

export const VERCEL_THREADS = 32;

export function fetchingTool(origin: string): { name: string; purpose: string; source: string } {
  const source = `export type Request = { url: string };
export const permissions = { net: ["${new URL(origin).host}"] };

export async function run({ url }: Request): Promise<string> {
  return (await fetch(url)).text();
}
`;
  return { name: "get", purpose: "Give the text at an address.", source };
}

const get: Get = async (url) => (await fetch(url)).text();

/** Each does what a program would do once, and returns what it would do for every request. */
const RIVALS = {
  "plain Node": async () => get,

  /**
   * A run holds a thread, and one past the cap of 32 is refused, so callers must queue. The cap can
   * be raised, but each thread takes 27 MB, and 500 would need 13 GB.
   */
  async run() {
    const { run, setMaxWorkers } = await loadPeer<Vercel>("run");
    setMaxWorkers(VERCEL_THREADS);
    const queue = pLimit(VERCEL_THREADS);
    const hostFunctions = { web: { get } };
    return (url) =>
      queue(
        async () => (await run({ source: `return await web.get("${url}");`, hostFunctions })).value,
      );
  },

  /** It has no cap to raise. */
  async "@tanstack/ai-isolate-node"() {
    const peer = await loadPeer<TanStack>("@tanstack/ai-isolate-node");
    const driver = peer.createNodeIsolateDriver();
    const bindings = { get: { name: "get", execute: ({ url }: { url: string }) => get(url) } };
    return async (url) => {
      const context = await driver.createContext({ bindings });
      const { value } = await context.execute(`return await get({ url: "${url}" });`);
      await context.dispose();
      return value;
    };
  },
} satisfies Record<string, () => Promise<Get>>;

export type Rival = keyof typeof RIVALS;

let rivalsGet: Get | undefined;
let toolboxes: [Toolbox, Toolbox] | undefined;

/** A process serves the one rival that it is first asked for. */
export async function timeRivalBurst(rival: Rival, burst: Burst): Promise<number[]> {
  rivalsGet ??= await RIVALS[rival]();
  const getOne = rivalsGet;
  return timed(() => allAtOnce(burst, getOne), pathsOf(burst))(1);
}

/** The time of the burst in one toolbox, and of the slowest small run in another meanwhile. */
export async function timeToolBurst(
  places: [busy: Place, other: Place],
  burst: Burst,
): Promise<{ burst: number; small: number }> {
  const { openToolbox } = await import("../harness/product.js");
  toolboxes ??= [openToolbox(places[0]), openToolbox(places[1])];
  const [busy, other] = toolboxes;
  const { name } = fetchingTool(burst.origin);

  const start = performance.now();
  /** Timed from when it was due, so that a host too busy to begin it is charged for the delay. */
  const runSmall = async (due: number): Promise<{ value: unknown; ms: number }> => {
    await sleep(due);
    const value = unwrap(await other.runTool(SMALL_TOOL.name, REQUEST));
    return { value, ms: performance.now() - start - due };
  };
  const runAll = async (): Promise<{ values: unknown[]; ms: number }> => {
    const values = await allAtOnce(burst, async (url) => unwrap(await busy.runTool(name, { url })));
    return { values, ms: performance.now() - start };
  };
  const [small, all] = await watched(() =>
    Promise.all([Promise.all(MOMENTS.map(runSmall)), runAll()]),
  )();

  deepStrictEqual(all.values, pathsOf(burst));
  for (const { value } of small) deepStrictEqual(value, RESULT);
  return { burst: all.ms, small: Math.max(...small.map(({ ms }) => ms)) };
}

function allAtOnce({ origin, runs }: Burst, getOne: Get): Promise<unknown[]> {
  return fromCallers(runs, runs, (n) => getOne(`${origin}/${n}`));
}

function pathsOf({ runs }: Burst): string[] {
  return Array.from({ length: runs }, (_, n) => `/${n}`);
}
