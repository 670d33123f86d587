import { readFileSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { toolkiln } from "../../../test/support/cli.js";
import { startService } from "../../../test/support/service.js";
import { okValue, save, testToolbox } from "../../../test/support/toolbox.js";
import { asking } from "./runs-support.js";

const ORDER = `import { call } from "std:tools";
export const permissions = { tools: ["ask"] };
export type Request = { n: number };
export async function run({ n }: Request): Promise<string> {
  console.log("ordering \\u001b[31m" + n);
  const reply = await call("ask", { method: "POST" });
  if (n < 0) throw new Error("too \\u001b[2Jfew");
  return "reply " + reply;
}`;

async function shop() {
  const box = testToolbox();
  const service = await startService();
  await save(box, "ask", asking(service), { by: "ada" });
  const { meta } = await save(box, "order", ORDER, { by: "bob" });
  return { box, service, digest: meta.digest, cli: (...args) => toolkiln(box, args) };
}

test("a failed run is kept in full, shown, replayed on a fix, and kept as a case", async () => {
  const { box, service, digest, cli } = await shop();
  const failed = await cli("run", "order", '{"n": -1}', "--by", "eve\u001b[1m");
  expect(failed.status).toBe(1);
  const [, id] = /To look at the run: toolkiln runs (\w+)\n$/.exec(failed.stderr);

  const { stdout } = await cli("runs", id.slice(-6));
  for (const part of [
    `Run          ${id}\nTool         order, version 1\nStatus       failed (tool_error)\n`,
    `, by eve\\u001b[1m\n`,
    `Digest       ${digest}\nRequest      {"n":-1}\n`,
    "Logs         ordering \\u001b[31m-1\n",
    "✗ order threw Error: too \\u001b[2Jfew",
    `  7 │   if (n < 0) throw new Error("too \\u001b[2Jfew");\n    │ ${" ".repeat(19)}^\n`,
  ])
    expect(stdout).toContain(part);
  expect(stdout).toMatch(
    new RegExp(
      `allowed +done +call ask\n.+succeeded +└ run …${id.slice(-5)}-\\w{4}\n.+done \\(200\\) +│ POST ${service.host}\n`,
    ),
  );
  expect(stdout).not.toContain("\u001b");
  expect((await cli("runs", id, "--json")).json.value).toMatchObject({
    id,
    request: { n: -1 },
    error: { code: "tool_error" },
    nested: [{ name: "ask", parent: id, status: "succeeded" }],
  });

  const replayed = await cli("runs", id, "--replay", "--json");
  expect(replayed.status).toBe(1);
  expect(replayed.json).toMatchObject({
    error: { code: "tool_error" },
    logs: ["ordering \u001b[31m-1"],
  });
  writeFileSync(join(box.workspace, "mended.ts"), ORDER.replace("n < 0", "n < -9"));
  expect(await cli("runs", id, "--source", "mended.ts")).toMatchObject({
    status: 0,
    stdout: "reply 1\n",
    stderr: expect.stringContaining("ordering \\u001b[31m-1\n"),
  });

  const kept = await cli("runs", id, "--keep", "too few");
  expect(kept.stdout).toMatch(
    /^✓ The run is kept as the case "too few" of order.\n.+order.tool.test.json/,
  );
  expect(readFileSync(join(box.dir, "order/tool.test.json"), "utf8")).toContain('"throws"');
  expect(okValue(await box.testTool("order"))).toMatchObject({ passed: 1, failed: 0 });
  expect(service.paths()).toEqual(["POST /pay?card=4242"]);
});

test("--record and --digest, the list and its filters, uses, and the audit list", async () => {
  const { box, service, digest, cli } = await shop();
  writeFileSync(join(box.dir, "toolbox.json"), '{ "recordUse": false }');
  const run = async (...flags) => (await cli("run", "order", '{"n": 1}', "--json", ...flags)).json;
  const summary = await run("--digest", digest);
  const full = await run("--record", "full");
  const tools = (await cli("list", "--json")).json.value;
  expect(tools.map(({ name, meta }) => [name, meta.uses])).toEqual([
    ["ask", 2],
    ["order", 2],
  ]);
  expect(JSON.parse(readFileSync(join(box.dir, "order/meta.json"), "utf8")).uses).toBe(0);

  const refused = await run("--digest", "sha256:00");
  expect([summary.value, full.value, refused.error.code]).toEqual(["reply 1", "reply 2", "denied"]);
  const unrecorded = await cli("run", "order", '{"n": -1}', "--record", "off");
  expect(unrecorded.stderr).toMatch(/\[tool_error\]\n +at run \(impl.ts:7:20\)\n$/);
  expect(service.seen).toHaveLength(3);

  const rows = (await cli("runs", "--limit", "3", "--since", "2h")).stdout.split("\n");
  expect(rows).toEqual([
    expect.stringMatching(/^ID +STARTED +TOOK +STATUS +TOOL$/),
    expect.stringMatching(`^${refused.runId} .+ failed +order$`),
    expect.stringMatching(`^${full.runId}-\\w{4} .+ succeeded +ask \\(nested\\)$`),
    expect.stringMatching(`^${full.runId} .+ succeeded +order$`),
    `For older runs, add --before ${full.runId}`,
    "",
  ]);
  const filters = ["--tool", "order", "--status", "succeeded", "--before", full.runId];
  const older = (await cli("runs", ...filters, "--json")).json.value;
  expect(older).toMatchObject([{ id: summary.runId, by: userInfo().username, digest }]);
  expect(older[0]).not.toHaveProperty("request");
  expect((await cli("runs", "--before", "2001-01-31")).stdout).toBe("No recorded run matches.\n");
  expect((await cli("runs", full.runId)).stdout).toContain("Result       reply 2\n");

  await cli("remove", "order", "--by", "eve\u001b[1m");
  expect((await cli("audit", "order")).stdout.split("\n")).toEqual([
    expect.stringMatching(/^WHEN +BY +ACTION +TOOL +WHAT$/),
    expect.stringMatching(/ eve\\u001b\[1m +remove +order/),
    expect.stringMatching(` bob +save +order +version 1, ${digest.slice(0, 19)}$`),
    "",
  ]);
  expect((await cli("audit", "--limit", "1", "--json")).json.value).toMatchObject([
    { action: "remove", name: "order", by: "eve\u001b[1m" },
  ]);

  const mistakes = [
    [[summary.runId, "--replay"], 2, "run with --record full."],
    [[summary.runId, "--yes"], 2, "--yes needs --resume."],
    [[summary.runId, "--limit", "1"], 2, "--limit is for the list"],
    [["--cancel"], 2, "--cancel needs the id of a run."],
    [["--since", "soon"], 2, "--since must be a time such as 2h"],
    [[summary.runId.slice(-3), "--cancel"], 2, "at least 4 characters"],
    [[okValue(await box.listRuns({ name: "ask" }))[0].id.slice(-5)], 2, "fits 2 runs"],
    [["zzzzzz"], 1, "To see the runs: toolkiln runs"],
  ];
  for (const [args, status, message] of mistakes)
    expect(await cli("runs", ...args)).toMatchObject({
      status,
      stderr: expect.stringContaining(message),
    });
});
