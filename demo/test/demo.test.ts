import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { designServer } from "../../test/support/design.js";

// 8750 at 3:2:1 is 4375, 2916.67 and 1458.33.
const RESULT =
  '[{"name":"Dara","cents":4375},{"name":"Eli","cents":2917},{"name":"Femi","cents":1458}]';

async function demo(env = {}) {
  const run = promisify(execFile)(process.execPath, ["scripts/run.mjs", "demo/main.ts"], {
    env: { ...process.env, ...env },
  });
  return (await run).stderr;
}

test("with no model the demo says so, and replays its replies through the real loop", async () => {
  const output = await demo();
  expect(output).toMatch(/^No model is configured[\s\S]*Tests +\d+ passed/);
  expect(output).toContain(RESULT);
  expect(output).toMatch(
    /Assumptions[\s\S]*POSTs {"text":"Low stock[\s\S]*imagined[\s\S]*Saved.*reportLowStock/,
  );
});

test("with a model configured the demo calls it", async () => {
  const reply = (role) =>
    ["splitBill", "reportLowStock"].map((name) =>
      readFileSync(`demo/replies/${name}/${role}.txt`, "utf8"),
    );
  const { options, requests } = await designServer({
    author: reply("author"),
    tester: reply("tester"),
  });
  const output = await demo({
    TOOLKILN_MODEL: "live",
    TOOLKILN_BASE_URL: options.baseURL,
    TOOLKILN_PRICE: "1,2",
  });
  expect(output).toMatch(/^Designing a tool with live/);
  expect(output).toContain(RESULT);
  expect(requests).toHaveLength(4);
});

test("with --ui a draft is left waiting in the page, until the demo is ended", async () => {
  const child = spawn(process.execPath, ["scripts/run.mjs", "demo/main.ts", "--ui"]);
  onTestFinished(() => child.kill());
  let output = "";
  child.stderr.on("data", (data) => {
    output += data;
  });
  await expect.poll(() => output, { timeout: 120_000 }).toContain("Ctrl-C");
  const [, url, token] = /(http:\S+)#token=(\S+)/.exec(output);
  const inbox = await fetch(`${url}api/inbox`, { headers: { authorization: `Bearer ${token}` } });
  expect((await inbox.json()).value).toMatchObject([{ kind: "review", name: "reportLowStock" }]);
  child.kill("SIGINT");
  expect(await once(child, "exit")).toEqual([0, null]);
});
