import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { scriptedModel } from "#toolkiln";
import { startService } from "../../../test/support/service.js";
import { errorOf, okValue, recorder, save, testToolbox } from "../../../test/support/toolbox.js";
import { tool } from "./sealed-support.js";

const SLEEP = "const sleep = (ms: number) => new Promise<void>((done) => setTimeout(done, ms));";
const same = ({ usage, ...outcome }) => outcome;

async function shop(options) {
  const service = await startService(({ url }) =>
    url === "/bad" ? { status: 500, body: "down" } : undefined,
  );
  const box = testToolbox({ record: "full", ...options });
  const source = (body) =>
    tool(
      { net: [service.host] },
      `${SLEEP}\nconst get = async (path: string) => (await fetch("${service.url}/" + path)).text();\n${body}`,
      "{ n?: number }",
    );
  return { ...service, box, source };
}

test("a replay has the same clock, chance, races and logs, and no real effect", async () => {
  const asked = recorder();
  const { box, source, seen } = await shop();
  await save(
    box,
    "mixed",
    source(`
    const start = Date.now(); let spins = 0; while (Date.now() < start + 3) spins++;
    const order: string[] = [];
    await Promise.all([1, 2, 3, 4].map((n) => (n % 2 ? get("a") : sleep(n)).then((got) => { console.log(n, Date.now()); order.push(n + ":" + got); })));
    return [spins, order, Math.random(), crypto.randomUUID(), new Date().toString(), performance.now()];`),
  );
  const before = Date.now();
  const [first, second] = [await box.runTool("mixed"), await box.runTool("mixed")];
  expect(Number(first.logs[0].split(" ")[1])).toBeGreaterThanOrEqual(before);
  expect(first.value[2]).not.toBe(second.value[2]);

  okValue(await box.removeTool("mixed"));
  vi.stubEnv("TZ", "Asia/Tokyo");
  const again = await box.replayRun(first.runId, { onInterrupt: asked }).finally(vi.unstubAllEnvs);
  expect(same(again)).toEqual(same(first));
  expect([seen.length, asked.seen, okValue(await box.listRuns()).length]).toEqual([4, [], 2]);
});

test.each([
  ["throws", 'throw new Error(await get("bad"));', "tool_error"],
  ["is denied", 'return (await fetch("https://" + "other.test")).ok;', "denied"],
  ["runs out of time", 'console.log(await get("a")); await sleep(60_000); return 1;', "time_limit"],
])("a run that %s does so again", async (_, body, code) => {
  const { box, source } = await shop();
  await save(box, "fails", source(body));
  const failed = await box.runTool(
    "fails",
    {},
    { maxTime: code === "time_limit" ? 1500 : undefined },
  );
  errorOf(failed, code);
  expect(same(await box.replayRun(failed.runId))).toEqual(same(failed));
});

test("other code gets the recorded replies, until it asks for something else", async () => {
  const { box, source, seen } = await shop();
  await save(
    box,
    "two",
    source('const a = await get("a"); await sleep(5); return a + await get("b");'),
  );
  const { runId } = await box.runTool("two");
  const by = (body) => box.replayRun(runId, { source: source(body) });

  const guarded =
    'AbortSignal.timeout(9000); await sleep(3_600_000); const a = await get("a"); Date.now(); return [await get("b"), a];';
  expect(okValue(await by(guarded))).toEqual(["2", "1"]);
  expect(
    errorOf(await by('await get("a"); return get("c").catch(() => 0);'), "denied").message,
  ).toMatch(/asks for GET .*\/c.*record has GET .*\/b/);
  expect(
    errorOf(await by('await get("a"); await get("b"); return get("c");'), "denied").message,
  ).toContain("nothing more");
  expect(errorOf(await by("return new Promise(() => {});"), "denied").message).toContain(
    "waits for more",
  );
  errorOf(await by("return nothing;"), "check_failed");
  expect(seen).toHaveLength(2);
});

test("a fix is told that it got past the recorded failure", async () => {
  const box = testToolbox({ record: "full" });
  const source = (least) =>
    tool(
      { write: ["."] },
      `if (${least} > 0) throw new Error("Too few."); return writeFile("a", "");`,
    );
  await save(box, "writes", source(1));
  const { runId } = await box.runTool("writes");
  expect(errorOf(await box.replayRun(runId, { source: source(0) }), "denied").message).toContain(
    "gets past the point where the run failed, and then asks for writeFile a",
  );
});

test("past the journal's limit a run goes on with none, unless it is durable", async () => {
  const box = testToolbox({ record: "full" });
  writeFileSync(join(box.workspace, "big"), "x".repeat(2 ** 23));
  await save(
    box,
    "reads",
    tool(
      { read: ["."] },
      'for (let n = 0; n < 9; n++) await readFile("big").catch(() => {}); return 1;',
    ),
  );
  const { runId } = await box.runTool("reads");
  expect(okValue(await box.getRun(runId))).toMatchObject({ result: 1, replayable: false });
  expect(errorOf(await box.replayRun(runId), "invalid_argument").message).toContain("64 MB");
  expect(errorOf(await box.runTool("reads", {}, { durable: true }), "too_large").details.what).toBe(
    "journal",
  );
});

test("a review lists the runs that a new version changes, and holds nothing of them", async () => {
  const [asked, events] = [recorder(), []];
  const { box, source } = await shop();
  await save(box, "gets", source('await get("a"); return request.n;'));
  const ids = [];
  for (const n of [7001, 7002, 7003]) ids.push((await box.runTool("gets", { n })).runId);

  const next = source(
    'console.log(request.n); if (request.n !== 7e3 + 2) await get("a"); return request.n === 7e3 + 3 ? 0 : request.n;',
  );
  await save(box, "gets", next, {
    replace: true,
    onInterrupt: asked,
    onEvent: (event) => events.push(event),
  });
  expect(asked.dataOf("std::toolbox::save")[0].changes.changedRuns).toEqual([ids[2], ids[1]]);
  expect(JSON.stringify([asked.seen.map(({ data }) => data.changes), events])).not.toMatch(
    /\b700\d\b/,
  );
});

describe("keepRun", () => {
  test("makes a sealed case of each kind of effect, with no cookie, variable, token or secret", async () => {
    const { host, url } = await startService(({ url }) =>
      url === "/login"
        ? {
            headers: { "set-cookie": "sid=cookie-value; Path=/" },
            body: '{"access":"earned-token","pager":"pager-token","next":"second-page","portal":"https://x.test/?token=portal-token","refresh_token":"spare-token"}',
          }
        : "fine",
    );
    const box = testToolbox({
      record: "full",
      secrets: { KEY: "secret-value" },
      env: { TEAM: "team-value" },
      model: scriptedModel({ tool: "Hello." }),
    });
    await save(box, "one", "export const run = () => 1;");
    for (const name of ["in.txt", "old.txt"]) writeFileSync(join(box.workspace, name), name);
    const permissions = {
      net: [host],
      secrets: { KEY: [host] },
      env: ["TEAM"],
      read: ["."],
      write: ["."],
      llm: true,
      tools: ["one"],
    };
    await save(
      box,
      "all",
      tool(
        permissions,
        `
      const { access, pager, next } = (await (await fetch("${url}/login", { headers: { "x-key": secret("KEY") } })).json()) as Record<"access" | "pager" | "next", string>;
      await fetch("${url}/" + env("TEAM") + "?k=" + secret("KEY"), { method: "POST", headers: { authorization: "Bearer " + access, "x-pagerduty-token": pager, "x-page-token": next }, body: await readFile("in.txt") });
      await move("old.txt", "moved/old.txt");
      await writeFile("out.txt", await llm("Greet " + env("TEAM")));
      return [await glob("**"), await call("one", {}), crypto.randomUUID(), new Date().toISOString()];`,
      ),
    );
    const { runId, value } = await box.runTool("all");

    expect(okValue(await box.keepRun(runId, { name: "real" }))).toMatchObject({
      name: "real",
      expected: value,
      does: {
        fetch: [{ method: "POST", text: "in.txt" }],
        files: { "old.txt": null, "moved/old.txt": "", "out.txt": "Hello." },
        call: [{ name: "one" }],
      },
    });
    expect(readFileSync(join(box.dir, "all/tool.test.json"), "utf8")).not.toMatch(
      /-value|-token\b(?!":)|cookie|secret-[\da-f]{32}/,
    );
    expect(readFileSync(join(box.dir, "all/tool.test.json"), "utf8")).toContain("second-page");
    okValue(await box.keepRun(runId));
    expect(okValue(await box.testTool("all", { home: box.workspace })).passed).toBe(1);
  });

  test("keeps a failure as `throws`, and nothing that the tool now fails", async () => {
    const { box, source } = await shop();
    await save(box, "fails", source('throw new Error(await get("bad"));'));
    const { runId } = await box.runTool("fails");
    await save(box, "fails", source('return get("bad");'), { replace: true });
    errorOf(await box.keepRun(runId), "tests_failed");
    expect(existsSync(join(box.dir, "fails/tool.test.json"))).toBe(false);
    okValue(await box.rollbackTool("fails", 1));
    expect(okValue(await box.keepRun(runId))).toMatchObject({
      throws: "down",
      given: { fetch: [{ reply: { status: 500 } }] },
    });
  });
});
