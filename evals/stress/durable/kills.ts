import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { unwrap } from "#core";
import { HostEnded } from "../rig/host.js";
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
  const wanted = quick ? 20 : 1000;
  return withShop(async (shop) => {
    const orders = new Orders(shop);
    // A pause ends a worker, which is slow to replace, so a handler settles most of the doubts.
    shop.advise = (interrupt) => (random() < PAUSING ? pass() : orders.answer(interrupt));
    let waiting = await orders.review();
    let next = shop.startHost();
    let kills = 0;
    while (kills < wanted) {
      const T = Date.now();
      const host = await next;
      const T1 = Date.now();
      next = shop.startHost();
      let left = Math.floor(random() * MOST_REQUESTS);
      const delay = random() * LONGEST_DELAY_MS;
      shop.onRequest = () => void (left-- === 0 && sleep(delay).then(() => host.kill()));
      // There is more to do than the host will live for.
      const steps = [...waiting, ...Array.from({ length: 3 * IN_FLIGHT }, () => orders.fresh())];
      const ending = await host
        .ask("durably", steps, IN_FLIGHT, shop.adviser)
        .catch((thrown) => thrown);
      if (ending instanceof Error)
        assert(ending instanceof HostEnded && ending.how === "SIGKILL", ending);
      await host.kill();
      const T2 = Date.now();
      const before = orders.tally.cutOff;
      waiting = await orders.review();
      console.log(T1 - T, T2 - T1, Date.now() - T2, waiting.length);
      if (orders.tally.cutOff > before) kills++;
    }

    shop.onRequest = undefined;
    shop.advise = (interrupt) => orders.answer(interrupt);
    const last = await next;
    (await last.ask("durably", waiting, IN_FLIGHT, shop.adviser)).forEach(unwrap);
    await last.kill();
    assert.deepEqual(await orders.review(), []);
    orders.assertAllEnded();
    const { cutOff, inResume, wereDone, wereNotDone, ended } = orders.tally;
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
      [kills, cutOff, inResume, wereDone, wereNotDone, ended, shop.counts.size],
    ];
  });
}
