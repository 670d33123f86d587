import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type Decision, type Interrupt, type RunRecord, unwrap } from "#core";
import type { Step } from "../rig/host-main.js";
import { approve, pass } from "../rig/product.js";
import { FILES, POSTS, type Shop } from "./shop.js";

/** The changes of each tool, in the order in which it asks for them. */
const CHANGES = {
  order: ["open", "a", "b", "note", "beside", "close"],
  parcel: ["hold", "pay", "label"],
};

/** Follows the runs of `order`, and holds their records to what the server and the disk have seen. */
export class Orders {
  readonly tally = { kills: 0, cutOff: 0, inResume: 0, ended: 0 };
  /** The changes that were uncertain. One may be asked about many times. */
  readonly doubts = { done: new Set<string>(), notDone: new Set<string>() };
  private begun = 0;
  /** The unfinished runs, as the last review saw them. */
  private earlier = new Map<string, RunRecord[]>();
  private readonly ended = new Set<string>();
  /** No run older than this is unfinished. */
  private since = 0;

  constructor(private readonly shop: Shop) {}

  fresh(): Step {
    return { name: "order", request: { order: `o${this.begun++}` } };
  }

  /** Checks every run that may have moved, and gives the next step of each that has not ended. */
  async review(): Promise<Step[]> {
    const { toolbox, drained } = this.shop;
    await drained();
    const now = Date.now();
    const records = unwrap(await toolbox.listRuns({ since: this.since, limit: 100_000 }));
    const moved = records.filter(({ id }) => !this.ended.has(id));
    for (const record of moved) this.check(record);

    const waiting = moved.filter(({ parent, endedAt }) => !parent && !endedAt);
    const withCallees = (root: string) => moved.filter(({ id }) => id.startsWith(root));
    // A run that the host never came to is still interrupted, but by an earlier kill.
    const cutOff = waiting.filter(
      ({ id, status }) =>
        status === "interrupted" && !isDeepStrictEqual(withCallees(id), this.earlier.get(id)),
    );
    if (cutOff.length > 0) this.tally.kills++;
    this.tally.cutOff += cutOff.length;
    this.tally.inResume += cutOff.filter(({ id }) => this.earlier.has(id)).length;
    this.earlier = new Map(waiting.map(({ id }) => [id, withCallees(id)]));
    this.since = Math.min(now, ...waiting.map(({ startedAt }) => Date.parse(startedAt))) - 1000;
    return waiting.map(({ id, pause }) =>
      pause ? { id: pause.id, decision: this.answer(pause.interrupt) } : { id, decision: pass() },
    );
  }

  /** Also finds a change by a run that has no record. */
  assertAllEnded(): void {
    const { counts } = this.shop;
    assert.deepEqual(
      [...counts].filter(([, count]) => count > 1),
      [],
      "Changes were repeated.",
    );
    assert.equal(counts.size, this.tally.ended * POSTS.length);
  }

  private check({ id, name, status, parent, request, result, error, effects }: RunRecord): void {
    assert.match(
      status,
      /^(succeeded|paused|interrupted)$/,
      `${id} is ${status}: ${error?.message}`,
    );
    const { order } = request as { order: string };
    const posts = effects.filter(({ operation }) => operation === "POST");
    const writes = effects.filter(({ effect }) => effect === "std::write");
    for (const step of CHANGES[name as keyof typeof CHANGES]) {
      const { outcome = "unfinished" } = (FILES.includes(step) ? writes : posts).shift() ?? {};
      const allowed = outcome === "done" ? [1] : outcome === "uncertain" ? [0, 1] : [0];
      const times = this.times(order, step);
      assert(
        allowed.includes(times),
        `${order}/${step} is ${outcome} in ${id}, and was done ${times} times.`,
      );
      assert(
        status !== "succeeded" || outcome === "done",
        `${order}/${step} is ${outcome} in ${id}, which succeeded.`,
      );
    }
    if (status !== "succeeded") return;
    this.ended.add(id);
    if (parent) return;
    assert.deepEqual(
      result,
      POSTS.map((step) => `/${order}/${step}`),
    );
    this.tally.ended++;
  }

  private times(order: string, step: string): number {
    if (!FILES.includes(step)) return this.shop.counts.get(`/${order}/${step}`) ?? 0;
    const path = join(this.shop.place.workspace, order, step);
    if (!existsSync(path)) return 0;
    assert.equal(readFileSync(path, "utf8"), order);
    return 1;
  }

  /** What a person would say who had looked at the server, or at the disk. */
  answer({ effect, data }: Interrupt): Decision {
    assert.equal(effect, "std::uncertain");
    const { url, path } = Object(data).data;
    const [order = "", step = ""] = (url ? new URL(url).pathname : path).split("/").slice(-2);
    const done = this.times(order, step) > 0;
    this.doubts[done ? "done" : "notDone"].add(`/${order}/${step}`);
    return approve(done ? { reply: url ? { text: `/${order}/${step}` } : null } : { retry: true });
  }
}
