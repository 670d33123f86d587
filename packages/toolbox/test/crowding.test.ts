import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { retireIdleWorkers, workerPids } from "#sandbox";
import { approve, pass, pause } from "#toolkiln";
import { startService } from "../../../test/support/service.js";
import { errorOf, okValue, save, testToolbox } from "../../../test/support/toolbox.js";
import { tool } from "./sealed-support.js";
import { calling, constant } from "./sources.js";

const LOOP = "export const run = (): number => { for (;;); };";
const HOG = "export const run = () => Array.from({ length: 40 }, () => Array(1e5).fill(1)).length;";

describe("a ceiling", () => {
  test("lowers the limits that a save leaves out, and refuses those that pass it", async () => {
    const box = testToolbox({ ceiling: { maxTime: "10s", maxCost: 0 } });
    const { meta } = await save(box, "one", constant(1), { maxMemory: 512 });
    expect(meta).toMatchObject({ maxTime: 10_000, maxCost: 0, maxMemory: 512 });
    const greedy = { name: "two", purpose: "Two.", source: constant(2), maxTime: "11s" };
    for (const refused of [
      await box.writeTool(greedy),
      await box.checkTool(greedy),
      await box.writeTool({ ...greedy, ceiling: { maxTime: "1m" } }),
      await box.reviseTool("one", "Be slow.", { maxTime: "11s" }),
    ]) {
      expect(errorOf(refused, "invalid_argument").message).toBe(
        "maxTime is 11 s, over the ceiling of 10 s.",
      );
    }
  });

  test("binds a tool that was saved without it: its runs, its callers' and its cases", async () => {
    const box = testToolbox();
    await save(box, "loop", LOOP);
    await save(box, "hog", HOG, { examples: [{ request: {}, expected: 40 }] });
    await save(box, "caller", calling(["hog"], 'call("hog", {})'));
    const ceiling = { maxTime: 200 };
    const late = errorOf(await box.runTool("loop", {}, { ceiling, maxTime: "1m" }), "time_limit");
    expect(late).toMatchObject({ details: ceiling, message: expect.stringContaining("ceiling") });
    const tight = { ceiling: { maxMemory: 8 } };
    errorOf(await box.runTool("caller", {}, tight), "memory_limit");
    errorOf(await box.testTool("hog", tight), "tests_failed");
  });

  test("still binds what a durable run calls, when it is resumed without", async () => {
    const box = testToolbox();
    await save(box, "hog", HOG);
    await save(box, "caller", calling(["hog"], 'call("hog", {})'));
    const onInterrupt = ({ effect }) => (effect === "std::call" ? pause() : pass());
    const options = { durable: true, ceiling: { maxMemory: 8 }, onInterrupt };
    const { id } = errorOf(await box.runTool("caller", {}, options), "paused").details;
    errorOf(await box.resumeRun(id, approve()), "memory_limit");
  });

  test.each([{ maxTime: "soon" }, { maxMemory: 1 }, { maxtime: 5 }, 5])(
    "is refused as %o",
    async (ceiling) => {
      const outcome = await testToolbox().runTool("one", {}, { ceiling });
      expect(errorOf(outcome, "invalid_argument").message).toContain("ceiling");
    },
  );
});

test("maxRuns is the most runs at once, and a call can lower it", async () => {
  let [going, most, wanted] = [0, 0, 0];
  const onInterrupt = async ({ effect }) => {
    if (effect !== "std::env") return;
    most = Math.max(most, ++going);
    await vi.waitFor(() => expect(most).toBeGreaterThanOrEqual(wanted), 60_000);
    await sleep(100);
    going--;
  };
  const box = testToolbox({ maxRuns: 3, env: {} });
  await save(box, "reads", tool({ env: ["A"] }, 'return env("A") ?? null;'));
  for (const [maxRuns, expected] of [
    [9, 3],
    [1, 1],
  ]) {
    [most, wanted] = [0, expected];
    const runs = Array.from({ length: 6 }, () =>
      box.runTool("reads", {}, { maxRuns, onInterrupt }),
    );
    (await Promise.all(runs)).map(okValue);
    expect(most).toBe(expected);
  }
});

test.each([{ record: "off" }, { record: "full" }, { durable: true, record: "full" }])(
  "a run outlives its worker with no effect repeated, and its record is whole: %o",
  async (options) => {
    const service = await startService();
    const box = testToolbox();
    const body = `const post = async (path: string) => (await fetch("${service.url}/" + path, { method: "POST" })).text();
      const id = crypto.randomUUID() + Date.now();
      console.log(await post(id));
      await new Promise<void>((go) => setTimeout(go, 5));
      return [id, await post("last")];`;
    await save(box, "pay", tool({ net: [service.host] }, body));
    await retireIdleWorkers();
    const onInterrupt = async ({ data }) => {
      if (!data.url?.endsWith("/last")) return;
      for (const pid of workerPids()) process.kill(pid, "SIGKILL");
    };
    const outcome = await box.runTool("pay", {}, { ...options, onInterrupt });
    expect(service.paths()).toEqual([`POST /${okValue(outcome)[0]}`, "POST /last"]);
    expect(outcome.logs).toEqual(["1"]);
    if (options.record === "full")
      expect(await box.replayRun(outcome.runId)).toMatchObject({
        value: outcome.value,
        logs: ["1"],
      });
  },
);

test("files are read no faster than the tool takes them", async () => {
  const box = testToolbox();
  writeFileSync(join(box.workspace, "big.txt"), "a".repeat(6e6));
  const body = 'for (let n = 0; n < 30; n++) void readFile("big.txt"); for (;;);';
  await save(box, "reads", tool({ read: ["."] }, body), { maxMemory: 32, maxTime: "2s" });
  const { runId, error } = await box.runTool("reads");
  const { effects } = okValue(await box.getRun(runId));
  expect(error.code).toBe("time_limit");
  expect(effects.filter(({ outcome }) => outcome === "done").length).toBeLessThanOrEqual(6);
});

test("a handler's copy of a large request is its own", async () => {
  const external = {
    count: { description: "Counts.", requestSchema: {}, run: (rows) => rows.length },
  };
  const box = testToolbox({ external });
  await save(box, "sends", calling(["count"], 'call("count", Array(20_000).fill({}))'));
  const lengths = [];
  const spoil = ({ effect, data }) =>
    void (effect === "std::call" && lengths.push(data.request.splice(0).length));
  expect(okValue(await box.runTool("sends", {}, { onInterrupt: [spoil, spoil] }))).toBe(20_000);
  expect(lengths).toEqual([20_000, 20_000]);
});
