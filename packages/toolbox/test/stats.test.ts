import { expect, onTestFinished, test, vi } from "vitest";
import { Host, runStats } from "#toolbox";
import { errorOf, okValue, save, testToolbox } from "../../../test/support/toolbox.js";
import { putRun, runIdAt } from "../../store/test/tools.js";

const HOUR = 3_600_000;
const PAUSED = { status: "paused", endedAt: undefined };

/** Three steps, the last of which is half over. */
async function charted() {
  const box = testToolbox();
  const options = { dir: box.dir, home: box.home, since: Date.now() - 2.5 * HOUR, step: HOUR };
  const records = await new Host(options).store.records();
  const stats = async (more) => okValue(await runStats({ ...options, ...more }));
  return { box, options, records, stats, since: options.since };
}

test("each step has a bucket, and real runs show in the last as they are made", async () => {
  const { box, stats, since } = await charted();
  const empty = (step) => {
    const start = new Date(since + step * HOUR).toISOString();
    return { start, runs: 0, failures: 0, ended: 0, ms: 0, cost: 0 };
  };
  expect(await stats()).toEqual([0, 1, 2].map(empty));

  await save(box, "echo", "export type Request = number;\nexport const run = (n: Request) => n;");
  okValue(await box.runTool("echo", 1));
  errorOf(await box.runTool("echo", "one"), "invalid_request");
  const [a, b] = okValue(await box.listRuns());
  const last = {
    ...empty(2),
    runs: 2,
    failures: 1,
    ended: 2,
    ms: expect.closeTo((a.ms + b.ms) / 2),
  };
  expect(await stats()).toEqual([empty(0), empty(1), last]);
  expect(await stats({ name: "other" })).toEqual([0, 1, 2].map(empty));
});

test("a repeated call reads again only the present, and where a run has gone on", async () => {
  const { records, stats, since } = await charted();
  const effects = Array(1000).fill({ target: "x".repeat(200) });
  for (let n = 0; n < 30; n++) await putRun(records, runIdAt(since + n), { effects, ms: 2 });
  const waiting = runIdAt(since + 30);
  await putRun(records, waiting, { ...PAUSED, cost: 1 });
  const totals = vi.spyOn(Object.getPrototypeOf(records), "totals");
  onTestFinished(() => totals.mockRestore());

  const first = await stats();
  expect(first[0]).toMatchObject({ runs: 31, failures: 0, ms: 2, cost: 1 });
  expect(totals.mock.calls.length).toBeGreaterThan(4);
  totals.mockClear();
  expect(await stats()).toEqual(first);
  expect(totals).toHaveBeenCalledTimes(1);

  await putRun(records, `${waiting}-0001`, { cost: 2, ms: 2 });
  await putRun(records, waiting, { status: "failed", cost: 3, ms: 34 });
  totals.mockClear();
  expect((await stats())[0]).toMatchObject({ runs: 32, failures: 1, ms: 3, cost: 3 });
  expect(totals).toHaveBeenCalledTimes(2);
});

test("a run that is written late is counted in the end", async () => {
  const { records, stats, since } = await charted();
  await putRun(records, runIdAt(since));
  await stats();
  await putRun(records, runIdAt(since + 1));
  const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + HOUR);
  onTestFinished(() => clock.mockRestore());
  expect((await stats())[0].runs).toBe(2);
});

test("runs that have been pruned are no longer counted", async () => {
  const { options, records, stats, since } = await charted();
  await putRun(records, runIdAt(since));
  expect((await stats())[0].runs).toBe(1);
  const brief = new Host({ ...options, retention: { days: 0.05, megabytes: 1 } });
  await putRun(await brief.store.records(), runIdAt(Date.now()), { by: "x".repeat(2000) });
  expect((await stats()).map(({ runs }) => runs)).toEqual([0, 0, 1]);
});

test.each([{ step: 0 }, { step: 1000 }, { step: 1e15 }, { since: "today" }, { name: 1 }])(
  "%j is refused",
  async (wrong) => {
    const { options } = await charted();
    const { details } = errorOf(await runStats({ ...options, ...wrong }), "invalid_argument");
    expect(details.argument).toBe(Object.keys(wrong)[0]);
  },
);
