import assert from "node:assert/strict";
import { unwrap } from "#core";
import type { RunOutcome } from "#toolbox";
import type { Step } from "../rig/host-main.js";
import { childrenOf } from "../rig/processes.js";
import { approve } from "../rig/product.js";
import { MISSED, type Report, type Setting } from "../rig/scenario.js";
import { withShop } from "./shop.js";

/** A pause midway ends a worker, and the next takes long to start. The other runs pause before they begin. */
const MIDWAY_EVERY = 20;
/** Less than a run's id, its timer or its promise would take. */
const MOST_BYTES_EACH = 100;

const gates = (from: number, to: number): Step[] =>
  Array.from({ length: to - from }, (_, n) => ({
    name: "gate",
    request: { order: `o${from + n}` },
  }));

function approvalOf(outcome: RunOutcome): Step {
  assert(!outcome.ok && outcome.error.code === "paused", JSON.stringify(outcome));
  return { id: outcome.error.details.id, decision: approve() };
}

/** Two processes resume the same pause at once, again and again. */
export function rivals({ quick }: Setting): Promise<Report> {
  const pauses = quick ? 4 : 300;
  return withShop(async ({ startHost, counts }) => {
    const hosts = await Promise.all([startHost(), startHost()]);
    const wins = hosts.map(() => 0);
    let lostAtClaim = 0;
    for (const paused of await hosts[0].ask("durably", gates(0, pauses), 2)) {
      const step = approvalOf(paused);
      const outcomes = (await Promise.all(hosts.map((host) => host.ask("durably", [step])))).flat();
      const errors = outcomes.flatMap((outcome) => (outcome.ok ? [] : outcome.error));
      assert.deepEqual(
        errors.map(({ code }) => code),
        ["not_found"],
        JSON.stringify(outcomes),
      );
      if (errors[0]?.message.includes("just been taken")) lostAtClaim++;
      (wins[outcomes.findIndex(({ ok }) => ok)] as number)++;
    }
    assert.deepEqual([...counts.values()], Array(2 * pauses).fill(1));
    return [
      ["pauses", "won by one", "won by the other", "lost only at the claim"],
      [pauses, ...wins, lostAtClaim],
    ];
  });
}

/** One host leaves run after run paused. It must be no bigger after ten times as many. */
export function sleepers({ quick }: Setting): Promise<Report> {
  const [few, many] = quick ? [20, 60] : [1000, 10_000];
  return withShop(async ({ startHost, toolbox }) => {
    const host = await startHost();
    const midway: Step[] = [];
    let begun = 0;
    const sizeAt = async (paused: number) => {
      for (; begun < paused; begun += MIDWAY_EVERY) {
        const steps = gates(begun, begun + MIDWAY_EVERY).map((step, n) => ({
          ...step,
          pauseFirst: n > 0,
        }));
        midway.push((await host.ask("durably", steps)).map(approvalOf)[0] as Step);
      }
      return { paused, ...(await host.ask("size")), processes: childrenOf(host.pid).length };
    };
    const [before, after] = [await sizeAt(few), await sizeAt(many)];
    assert(
      after.processes <= 1,
      `The host has ${after.processes} processes, and not just a spare.`,
    );
    await host.kill();

    assert.equal(
      unwrap(await toolbox.listRuns({ status: "paused", limit: many + 1 })).length,
      many,
    );
    const ends = midway.slice(-2);
    (await (await startHost()).ask("durably", ends)).forEach(unwrap);

    const each = Math.round((after.heap - before.heap) / (many - few));
    const megabytes = (bytes: number): string => (bytes / 2 ** 20).toFixed(1);
    const [first = [], last = []] = [before, after].map(({ paused, processes, heap, rss }) => [
      paused,
      processes,
      megabytes(heap),
      megabytes(rss),
    ]);
    // In so few runs, code is still being compiled.
    const missed = !quick && each > MOST_BYTES_EACH;
    return [
      ["paused runs", "child processes", "heap, MB", "resident, MB", "heap bytes a run"],
      first,
      [...last, each, ...(missed ? [MISSED] : [])],
    ];
  });
}
