import assert from "node:assert/strict";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { type Host, HostEnded } from "../rig/host.js";
import { dice, type Report, type Setting } from "../rig/scenario.js";
import { litterIn, withSite } from "../rig/site.js";
import { Ledger } from "./ledger.js";
import { OPERATIONS, type Operation, type Plan, SUBJECT } from "./operations.js";

/** Each toolbox has to outlive this many. */
const KILLS_PER_TOOLBOX = 25;
const LAST_STAGED_FILE = "std::toolbox::writeFile tool.test.json";

/** One kind of operation, and what has become of the kills aimed at it. */
class Target {
  kills = 0;
  /** Kills that left something half-done on the disk. */
  littered = 0;
  tookEffect = 0;
  /** Kills that came after the operation had ended, which do not count. */
  late = 0;

  constructor(
    readonly label: string,
    readonly plan: Operation,
    /** How long the operation lasts, in milliseconds: a guess, and then as last seen. */
    public span: number,
  ) {}
}

/** SIGKILL of a host at random moments of each operation that changes a toolbox. */
export function kills({ seed, quick }: Setting): Promise<Report> {
  const targets = Object.entries(OPERATIONS).map(([label, plan]) => new Target(label, plan, 100));
  return campaign(targets, quick ? targets.length : 500, seed);
}

/** The same, but only once the draft is staged, so that more fall just around the commit. */
export function lateKills({ seed, quick }: Setting): Promise<Report> {
  const { count: _, ...staging } = OPERATIONS;
  const late =
    (plan: Operation): Operation =>
    async (...args) => ({ ...(await plan(...args)), opensWith: LAST_STAGED_FILE });
  const targets = Object.entries(staging).map(
    ([label, plan]) => new Target(label, late(plan), 500),
  );
  return campaign(targets, quick ? targets.length : 100, seed);
}

async function campaign(targets: Target[], total: number, seed: number): Promise<Report> {
  const random = dice(seed);
  const turns = Array.from(
    { length: total },
    (_, turn) => targets[turn % targets.length] as Target,
  );
  while (turns.length > 0) {
    await withSite(async (site) => {
      const ledger = await Ledger.open(site, SUBJECT);
      for (const target of turns.splice(0, KILLS_PER_TOOLBOX)) await strike(target, ledger, random);
    });
    if (turns.length > 0) console.error(`${total - turns.length} of ${total} kills`);
  }
  return [
    ["operation", "kills inside it", "left work half-done", "took effect", "too late to count"],
    ...targets.map((one) => [one.label, one.kills, one.littered, one.tookEffect, one.late]),
  ];
}

/** Has new hosts perform the operation until one of them is killed inside it. */
async function strike(target: Target, ledger: Ledger, random: () => number): Promise<void> {
  for (let inside = false; !inside; ) {
    const [host, plan] = await Promise.all([ledger.site.startHost(), target.plan(ledger, random)]);
    inside = await killDuring(host, plan, target, random());
    const litter = litterIn(ledger.site.place);
    try {
      const tookEffect = await plan.settle();
      assert(inside || tookEffect, "An operation that had ended was lost.");
      await ledger.assertRecovers(plan.name);
      if (inside && tookEffect) target.tookEffect++;
    } catch (cause) {
      throw new Error(`A kill in ${target.label}, which left [${litter}], did harm.`, { cause });
    }
    if (inside && litter.length > 0) target.littered++;
    target[inside ? "kills" : "late"]++;
  }
}

/** Kills the host at that fraction of the operation's span. Says whether it was still at work. */
async function killDuring(
  host: Host,
  plan: Plan,
  target: Target,
  fraction: number,
): Promise<boolean> {
  const opened = plan.opensWith ? once(host.interrupts, plan.opensWith) : undefined;
  const [job, ...args] = plan.order;
  const cutShort = host.ask(job, ...args).then(() => false, wasKilled);
  await Promise.race([opened, cutShort]);

  const start = performance.now();
  await Promise.race([sleep(fraction * target.span), cutShort]);
  const lasted = performance.now() - start;
  await host.kill();
  const inside = await cutShort;
  // It creeps up, so that the last moments are reached even as the machine's load changes.
  target.span = inside ? target.span * 1.03 : lasted;
  return inside;
}

function wasKilled(thrown: unknown): true {
  if (thrown instanceof HostEnded && thrown.how === "SIGKILL") return true;
  throw thrown;
}
