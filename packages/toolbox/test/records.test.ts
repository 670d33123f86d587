import { execFileSync } from "node:child_process";
import { existsSync, lstatSync, readdirSync, readlinkSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test, vi } from "vitest";
import { approve, pause, reject, scriptedModel } from "#toolkiln";
import { allText, startService } from "../../../test/support/service.js";
import { errorOf, okValue, on, save, testToolbox } from "../../../test/support/toolbox.js";
import { tool } from "./sealed-support.js";

const ECHO =
  "export type Request = { n: number };\nexport const run = ({ n }: Request) => { console.log('n is', n); if (n < 0) throw new Error('negative'); return n; };";
const idsOf = (result) => okValue(result).map(({ id }) => id);

test("a summary has who, what and each effect, and no query, body, request or result", async () => {
  const { host, url } = await startService();
  const events = [];
  const box = testToolbox({ by: "ada" });
  await save(box, "echo", ECHO);
  const body = `await fetch("${url}/path?q=private", { method: "POST", body: "private" });
    await writeFile("a.txt", "private"); await readFile("b.txt").catch(() => {});
    await call("echo", { n: 1 }); return "private";`;
  const { meta } = await save(
    box,
    "busy",
    tool({ net: [host], write: ["."], read: ["a.txt"], tools: ["echo"] }, body),
  );
  const { runId } = await box.runTool(
    "busy",
    {},
    { onInterrupt: on("std::write", approve()), onEvent: (event) => events.push(event) },
  );

  const record = okValue(await box.getRun(runId));
  expect(record).toMatchObject({
    name: "busy",
    version: 1,
    digest: meta.digest,
    by: "ada",
    status: "succeeded",
    replayable: false,
  });
  expect(record.effects).toMatchObject([
    {
      effect: "std::fetch",
      operation: "POST",
      target: host,
      decision: "allowed",
      outcome: "done",
      status: 200,
    },
    { effect: "std::write", target: "a.txt", decision: "approved", outcome: "done" },
    { effect: "std::read", target: "b.txt", decision: "denied", outcome: "failed" },
    { effect: "std::call", target: "echo" },
  ]);
  expect(allText(join(box.home, ".toolkiln-records"))).toContain("busy");
  expect(allText(join(box.home, ".toolkiln-records"))).not.toContain("private");
  const [nested] = okValue(await box.listRuns());
  expect(nested).toMatchObject({ name: "echo", parent: runId, by: "ada" });
  expect(
    events.map(
      ({ type, runId: id }) => `${type} ${id === runId ? "busy" : id === nested.id && "echo"}`,
    ),
  ).toEqual([
    "run_started busy",
    ...Array(3).fill("effect busy"),
    "run_started echo",
    "log echo",
    "run_ended echo",
    "effect busy",
    "run_ended busy",
  ]);
  expect(errorOf(await box.replayRun(runId), "invalid_argument").message).toContain(
    "only a summary",
  );
});

test("each level keeps what it says, of a run that fails too", async () => {
  const box = testToolbox();
  await save(box, "echo", ECHO);
  const recordAt = async (record, request) =>
    box.getRun((await box.runTool("echo", request, { record })).runId);
  errorOf(await recordAt("off", { n: 1 }), "not_found");
  expect(okValue(await recordAt("summary", { n: -1 })).error).toEqual({ code: "tool_error" });
  expect(okValue(await recordAt("full", { n: 1 }))).toMatchObject({
    request: { n: 1 },
    result: 1,
    logs: ["n is 1"],
    replayable: true,
  });
  expect(okValue(await recordAt("full", { m: 1 }))).toMatchObject({
    request: { m: 1 },
    error: { code: "invalid_request", message: expect.stringContaining("request.n") },
  });
  errorOf(await box.runTool("echo", { n: 1 }, { record: "all" }), "invalid_argument");
  vi.stubEnv("TOOLKILN_RECORD", "full");
  expect(okValue(await recordAt(undefined, { n: 2 }).finally(vi.unstubAllEnvs)).result).toBe(2);
});

test("runs are listed newest first, by name, status and time, a page at a time", async () => {
  const box = testToolbox();
  expect([okValue(await box.listRuns()), existsSync(box.home)]).toEqual([[], false]);
  await save(box, "echo", ECHO);
  const ids = [];
  for (const [name, n] of [
    ["echo", 1],
    ["echo", -1],
    ["missing", 1],
    ["echo", 2],
  ])
    ids.unshift((await box.runTool(name, { n })).runId);
  okValue(await box.testTool("echo"));
  expect(idsOf(await box.listRuns())).toEqual(ids);
  expect(idsOf(await box.listRuns({ name: "echo", status: "failed" }))).toEqual([ids[2]]);
  expect(idsOf(await box.listRuns({ status: "succeeded" }))).toEqual([ids[0], ids[3]]);
  expect(idsOf(await box.listRuns({ before: ids[1], limit: 1 }))).toEqual([ids[2]]);
  expect(idsOf(await box.listRuns({ since: new Date(Date.now() + 1000) }))).toEqual([]);
  expect(idsOf(await box.listRuns({ since: "2020-01-01", before: Date.now() + 1000 }))).toEqual(
    ids,
  );
  for (const wrong of [{ status: "done" }, { since: "yesterday" }, { limit: 0 }])
    errorOf(await box.listRuns(wrong), "invalid_argument");
  // Another toolbox, with the same home.
  expect(idsOf(await box.listRuns({ dir: box.workspace }))).toEqual([]);
  errorOf(await box.getRun(ids[0], { dir: box.workspace }), "not_found");
});

test("only the user can read the records, and a home that cannot hold them gives one note", async () => {
  const box = testToolbox();
  await save(box, "echo", ECHO);
  const folder = join(box.home, ".toolkiln-records");
  expect(
    [folder, ...readdirSync(folder).map((file) => join(folder, file))].map(
      (path) => statSync(path).mode & 0o077,
    ),
  ).toEqual([0, 0, 0, 0]);

  const notes = [];
  writeFileSync(join(box.workspace, ".toolkiln-records"), "");
  const options = { home: box.workspace, onEvent: ({ message }) => message && notes.push(message) };
  for (const n of [1, 2]) expect(okValue(await box.runTool("echo", { n }, options))).toBe(n);
  expect(notes).toEqual([expect.stringContaining("not being recorded")]);
  errorOf(await box.runTool("echo", { n: 1 }, { ...options, durable: true }), "io_error");
});

test("old runs, and the oldest past the size, are pruned, but never a paused one", async () => {
  const box = testToolbox({ record: "full" });
  await save(
    box,
    "echo",
    "export type Request = { text: string };\nexport const run = ({ text }: Request) => text.length;",
  );
  const waiting = await box.runTool(
    "echo",
    { text: "" },
    { durable: true, onInterrupt: on("std::run", pause()) },
  );
  const ids = [];
  for (let n = 0; n < 8; n++)
    ids.unshift(
      (await box.runTool("echo", { text: "x".repeat(300_000) }, { retention: { megabytes: 1 } }))
        .runId,
    );
  expect(idsOf(await box.listRuns())).toEqual([...ids.slice(0, 3), waiting.runId]);

  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 31 * 86_400_000 });
  onTestFinished(() => vi.useRealTimers());
  const { runId } = await box.runTool("echo", { text: "x".repeat(2 ** 21) });
  expect(idsOf(await box.listRuns())).toEqual([runId, waiting.runId]);
  expect(okValue(await box.resumeRun(waiting.error.details.id, approve()))).toBe(0);
});

test("a run that is going on is listed, and can be cancelled", async () => {
  const box = testToolbox();
  await save(box, "slow", tool({}, "console.log('begun'); return new Promise(() => {});"));
  const begun = {};
  const running = new Promise((resolve) => {
    begun.outcome = box.runTool(
      "slow",
      {},
      { onEvent: ({ type, runId }) => type === "log" && resolve(runId) },
    );
  });
  const id = await running;
  expect(idsOf(await box.listRuns({ status: "running" }))).toEqual([id]);
  okValue(await box.cancelRun(id));
  errorOf(await begun.outcome, "aborted");
  expect(okValue(await box.getRun(id)).status).toBe("cancelled");
  errorOf(await box.cancelRun(id), "invalid_argument");
});

test("`digest` refuses any other code", async () => {
  const box = testToolbox();
  const { digest } = (await save(box, "echo", ECHO)).meta;
  okValue(await box.runTool("echo", { n: 1 }, { digest }));
  await save(box, "echo", `${ECHO}\n// More.`, { replace: true });
  expect(errorOf(await box.runTool("echo", { n: 1 }, { digest }), "denied").details.reason).toBe(
    "digest",
  );
});

test("the audit list says who saved, approved, rejected, answered, rolled back and removed", async () => {
  const box = testToolbox({ by: "ada", record: "off" });
  const { digest } = (await save(box, "echo", ECHO)).meta;
  writeFileSync(join(box.dir, "echo/impl.ts"), `${ECHO}\n// Edited.`);
  okValue(await box.approveTool("echo", { by: "ben" }));
  const other = { name: "other", purpose: "Other.", request: "{ n: number }" };
  const model = scriptedModel({ author: ["QUESTION: Which?", ECHO], tester: '{ "cases": [] }' });
  errorOf(
    await box.designTool({
      ...other,
      model,
      onInterrupt: on("std::toolbox::review", reject("no")),
    }),
    "rejected",
  );
  okValue(await box.rollbackTool("echo", 1));
  okValue(await box.removeTool("echo"));

  expect(okValue(await box.listAudit()).reverse()).toMatchObject([
    { action: "save", name: "echo", by: "ada", digest, version: 1 },
    { action: "approve", by: "ben", version: 2 },
    { action: "answer", name: "other" },
    { action: "reject", name: "other", note: "no", digest: expect.stringContaining("sha256:") },
    { action: "rollback", digest, version: 3 },
    { action: "remove", digest },
  ]);
  expect(okValue(await box.listAudit({ name: "other", limit: 1 }))).toMatchObject([
    { action: "reject" },
  ]);
});

test("a burst of runs is all on record, for its own process at once, and after process.exit", async () => {
  const box = testToolbox();
  await save(box, "echo", ECHO);
  const program = `import { listRuns, runTool } from ${JSON.stringify(pathToFileURL(resolve("dist/main.js")))};
    const options = ${JSON.stringify({ dir: box.dir, home: box.home, limit: 1000 })};
    const burst = () => Promise.all(Array.from({ length: 200 }, () => runTool("echo", { n: 1 }, options)));
    await burst();
    console.log((await listRuns(options)).value.length);
    await burst();
    process.exit();`;
  const args = ["--input-type=module", "--eval", program];
  expect(execFileSync(process.execPath, args, { encoding: "utf8" })).toBe("200\n");
  expect(okValue(await box.listRuns({ status: "succeeded", limit: 1000 }))).toHaveLength(400);
});

test.runIf(process.platform === "linux")(
  "a toolbox that is closed holds no file of records open",
  async () => {
    const box = testToolbox();
    const held = () =>
      readdirSync("/proc/self/fd")
        .map((fd) => join("/proc/self/fd", fd))
        .filter(
          (link) =>
            lstatSync(link, { throwIfNoEntry: false }) && readlinkSync(link).startsWith(box.home),
        );
    await save(box, "echo", ECHO);
    okValue(await box.runTool("echo", { n: 1 }, { durable: true }));
    expect(okValue(await box.listRuns())).toHaveLength(1);
    expect(held()).not.toEqual([]);
    await box.close();
    expect(held()).toEqual([]);
  },
);

test.each(["listRuns", "getRun", "listAudit"])(
  "a caller that polls with %s and never sleeps still lets the event loop turn",
  async (read) => {
    const box = testToolbox();
    await save(box, "echo", ECHO);
    const { runId } = await box.runTool("echo", { n: 1 });
    const poll = async () => okValue(await box[read](read === "getRun" ? runId : {}));
    await poll();
    let turned = false;
    setImmediate(() => {
      turned = true;
    });
    for (let polls = 0; polls < 20_000 && !turned; polls++) await poll();
    expect(turned).toBe(true);
  },
);
