import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { unwrap } from "#core";
import type { Host } from "../rig/host.js";
import type { Step } from "../rig/host-main.js";
import { pass } from "../rig/product.js";
import { dice, type Report, type Setting } from "../rig/scenario.js";
import { Orders } from "./orders.js";
import { withShop } from "./shop.js";

const IN_FLIGHT = 2;
/** A kill comes up to `LONGEST_DELAY_MS` after one of a host's first few requests. */
const MOST_REQUESTS = 12;
const LONGEST_DELAY_MS = 15;
const PAUSING = 0.2;

/** Kills hosts that are starting and resuming durable runs, and then brings every run to its end. */
export function durableKills({ seed, quick }: Setting): Promise<Report> {
  const random = dice(seed);
  const wanted = quick ? 4 : 1000;
  return withShop(async (shop) => {
    const orders = new Orders(shop);
    // A pause ends a worker, which is slow to replace, so a handler settles most of the doubts.
    shop.advise = (interrupt) => (random() < PAUSING ? pass() : orders.answer(interrupt));
    const killAtWork = async (host: Host, waiting: Step[]): Promise<Step[]> => {
      let left = Math.floor(random() * MOST_REQUESTS);
      const delay = random() * LONGEST_DELAY_MS;
      shop.onRequest = () => void (left-- === 0 && sleep(delay).then(() => host.kill()));
      // There is more to do than the host will live for.
      const steps = [...waiting, ...Array.from({ length: 10 * IN_FLIGHT }, () => orders.fresh())];
      const work = host.ask("durably", steps, IN_FLIGHT, shop.adviser);
      await assert.rejects(work, { how: "SIGKILL" });
      return orders.review();
    };

    let host = await shop.startHost();
    let waiting: Step[] = [];
    while (orders.tally.kills < wanted)
      [waiting, host] = await Promise.all([killAtWork(host, waiting), shop.startHost()]);

    shop.onRequest = undefined;
    shop.advise = (interrupt) => orders.answer(interrupt);
    (await host.ask("durably", waiting, IN_FLIGHT, shop.adviser)).forEach(unwrap);
    await host.kill();
    assert.deepEqual(await orders.review(), []);
    orders.assertAllEnded();
    const { kills, cutOff, inResume, ended } = orders.tally;
    const { done, notDone } = orders.doubts;
    return [
      [
        "kills",
        "runs cut off",
        "in a resume",
        "uncertain, done",
        "uncertain, not done",
        "runs ended",
        "requests, each once",
      ],
      [kills, cutOff, inResume, done.size, notDone.size, ended, shop.counts.size],
    ];
  });
}
