import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, statSync, utimesSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { MAX } from "#core";
import { CLI, toolkiln } from "../../../test/support/cli.js";
import { sourceOf } from "../../../test/support/design.js";
import { startService } from "../../../test/support/service.js";
import { save, testToolbox } from "../../../test/support/toolbox.js";
import { put, WRITER } from "./develop-support.js";

const rowsOf = ({ stdout }) =>
  stdout
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
const gist = (ran) =>
  rowsOf(ran).map((row) => row.error?.code ?? (row.skipped ? "skipped" : row.value));
const lines = (...numbers) => numbers.map((n) => `{"n":${n}}\n`).join("");

function start({ dir, home }, args) {
  const child = spawn(process.execPath, [CLI, ...args, "--dir", dir, "--home", home]);
  onTestFinished(() => void child.kill("SIGKILL"));
  child.stdin.on("error", () => {});
  return child;
}

/** A tool that posts each number to a server, which holds its answer to those in `hold`. */
async function poster() {
  const box = testToolbox();
  const [posted, hold, held] = [[], new Set(), []];
  const server = createServer(async (request, response) => {
    const n = Number(await text(request));
    posted.push(n);
    if (hold.delete(n)) held.push(response);
    else response.end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const host = `127.0.0.1:${server.address().port}`;
  const source = `export const permissions = { net: ["${host}"] };
export type Request = { n: number };
export async function run({ n }: Request): Promise<number> {
  await fetch("http://${host}/", { method: "POST", body: String(n) });
  return n;
}`;
  await save(box, "post", source);
  const hasPosted = (count) => expect.poll(() => posted.length, { timeout: 60_000 }).toBe(count);
  return { box, posted, hold, held, hasPosted };
}

test("each line has its outcome, in order, and a bad one stops nothing", async () => {
  const box = testToolbox();
  await save(box, "double", sourceOf("n * 2"));
  const input = Buffer.concat([
    Buffer.from('\uFEFF{"n":1}\r\n\r\n{n}\n{"n":12345678901234567891}\n{"n":"x"}\n'),
    Buffer.from(`"\xe9"\n${"[".repeat(1e5)}${"]".repeat(1e5)}\n`, "latin1"),
    Buffer.alloc(MAX.payloadBytes + 1, "1"),
    Buffer.from('\n{"n":2}'),
  ]);
  const ran = await toolkiln(box, ["run", "double", "--jsonl", "-", "--json"], { input });
  expect(rowsOf(ran)).toMatchObject([
    { line: 1, ok: true, value: 2, logs: [], runId: expect.stringMatching(/./) },
    { line: 3, error: { message: expect.stringContaining("Line 3 is not valid JSON: it ") } },
    { line: 4, error: { message: expect.stringContaining("would be rounded") } },
    { line: 5, error: { code: "invalid_request" } },
    { line: 6, error: { message: expect.stringContaining("not UTF-8") } },
    { line: 7, ok: false },
    { line: 8, error: { code: "too_large" } },
    { line: 9, value: 4 },
  ]);
  expect(ran.stderr).toMatch(/8 rows in .*: 2 succeeded, 6 failed/);
  expect(ran.status).toBe(1);
});

test("a fault of the whole batch is said once, before any row", async () => {
  const box = testToolbox();
  await save(box, "notes", WRITER);
  put(box.workspace, "extra.csv", "texts,colour\n[],red\n");
  put(box.workspace, "twice.csv", "texts,Texts\n[],[]\n");
  const faults = [
    [["nope", "--jsonl", "-"], /nope/],
    [["notes", "--jsonl", "-", "--home", testToolbox().home], /not approved/],
    [["notes", "--jsonl", "none.jsonl"], /does not exist/],
    [["notes", "--jsonl", "-", "--resume"], /no batch of notes/],
    [["notes", "--csv", "extra.csv"], /line 1 has "colour" in column 2.*fields are: texts/],
    [["notes", "--csv", "twice.csv"], /repeats column 1/],
  ];
  for (const [args, message] of faults) {
    const ran = await toolkiln(box, ["run", ...args], { input: "{}\n{}\n" });
    expect(ran).toMatchObject({ stdout: "", stderr: expect.stringMatching(message) });
    expect(ran.status).not.toBe(0);
  }
});

test("CSV cells take their fields' types, and an ambiguous one is refused", async () => {
  const box = testToolbox();
  const source = `export type Request = {
  zipCode: string; n: number | null; on?: boolean; size?: "S" | "M"; tags?: string[];
};
export function run(request: Request): Request { return request; }`;
  await save(box, "echo", source);
  const csv = [
    "\uFEFFsep=;",
    " Zip Code ;N;on;size;tags;;",
    '007;1,5;TRUE;m;"[""a""]";;',
    ";;;;;;",
    '"é;\r\nb";;falsch;;;;',
    ...["1,234", "1.234", "1.234,5", "1.23E+18", "12345678901234567891"].map((n) => `a;${n}`),
    "a;1;;XL",
    "a;1;;;;stray",
    "a",
    'a;"1',
  ];
  put(box.workspace, "rows.CSV", csv.join("\r\n"));
  const ran = await toolkiln(box, ["run", "echo", "--jsonl", "rows.CSV"]);
  expect(rowsOf(ran).map(({ line, value, error }) => error?.message ?? [line, value])).toEqual([
    [3, { zipCode: "007", n: 1.5, on: true, size: "M", tags: ["a"] }],
    [5, { zipCode: "é;\r\nb", n: null, on: false }],
    ...[
      'Line 7, column "N": "1,234" could be 1234 or 1.234',
      '"1.234" could be 1234',
      "no thousands separator",
      "may have lost digits",
      "would be rounded",
      'Write "S" or "M"',
      'column 6: "stray" is under no header',
      'column "N" is missing',
    ].map((part) => expect.stringContaining(part)),
  ]);
  expect(ran.stderr).toContain("line 15, column 2, has a stray or unclosed quote");

  const input = 'n, zipCode, tags\n1, 007, "[""à, b""]"\n2, à,\n';
  expect(gist(await toolkiln(box, ["run", "echo", "--csv", "-"], { input }))).toEqual([
    { n: 1, zipCode: "007", tags: ["à, b"] },
    { n: 2, zipCode: "à" },
  ]);
});

test("--resume knows moved and equal rows, tries failed ones again, and keeps no data", async () => {
  const box = testToolbox();
  await save(box, "double", sourceOf("n * 2"));
  const batch = (input, ...flags) =>
    toolkiln(box, ["run", "double", "--jsonl", "-", ...flags], { input });
  const first = await batch(lines(1, 1, '"private"', '"x"'));
  const second = await batch(lines(5, 1, 1, 1, '"private"', 3), "--resume");
  expect(gist(second)).toEqual([10, "skipped", "skipped", 2, "invalid_request", 6]);
  expect(rowsOf(second)[2].runId).toBe(rowsOf(first)[1].runId);

  const folder = join(box.home, ".toolkiln-records/batches");
  const files = readdirSync(folder).map((name) => join(folder, name));
  expect(statSync(folder).mode & 0o777).toBe(0o700);
  for (const file of files) {
    expect(statSync(file).mode & 0o777).toBe(0o600);
    expect(readFileSync(file, "latin1")).not.toContain("private");
  }
  expect(gist(await batch(lines(1)))).toEqual([2]);

  for (const file of files) utimesSync(file, 0, 0);
  put(box.workspace, "other.jsonl", "");
  expect((await toolkiln(box, ["run", "double", "--jsonl", "other.jsonl"])).status).toBe(0);
  expect(files.filter(existsSync)).toEqual([]);
});

test("after SIGKILL, a row that may have acted runs again only when told to", async () => {
  const { box, posted, hold, hasPosted } = await poster();
  const args = ["run", "post", "--jsonl", "-", "--concurrency", "1"];
  const input = lines(1, 2, 3);
  hold.add(2);
  const child = start(box, args);
  child.stdin.end(input);
  await hasPosted(2);
  expect((await toolkiln(box, args, { input })).stderr).toContain("Another process");
  child.kill("SIGKILL");
  await once(child, "exit");

  const resumed = await toolkiln(box, [...args, "--resume"], { input });
  expect(gist(resumed)).toEqual(["skipped", "uncertain", 3]);
  const forced = await toolkiln(box, [...args, "--retry-uncertain"], { input });
  expect([forced.status, ...gist(forced)]).toEqual([0, "skipped", 2, "skipped"]);
  expect(posted).toEqual([1, 2, 3, 2]);
});

test("a slow row holds back the reading, and Ctrl-C lets it end", async () => {
  const { box, posted, hold, held, hasPosted } = await poster();
  const args = ["run", "post", "--jsonl", "-", "--concurrency", "2"];
  const numbers = Array.from({ length: 20 }, (_, n) => n);
  hold.add(0);
  const child = start(box, args);
  child.stdin.write(lines(...numbers));
  await hasPosted(16);
  child.kill("SIGINT");
  await once(child.stderr, "data");
  held[0].end();
  const [stdout, [status]] = await Promise.all([text(child.stdout), once(child, "exit")]);
  expect([status, ...gist({ stdout })]).toEqual([130, ...numbers.slice(0, 16)]);

  await toolkiln(box, [...args, "--resume"], { input: lines(...numbers) });
  expect(posted.toSorted((a, b) => a - b)).toEqual(numbers);
});

test("a closed stdout stops the batch, and a result that was lost is made again", async () => {
  const box = testToolbox();
  await save(box, "double", sourceOf("n * 2"));
  const args = ["run", "double", "--jsonl", "-"];
  const child = start(box, args);
  child.stdout.destroy();
  child.stdin.write(lines(1, 2));
  const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, "exit")]);
  expect([status, stderr]).toEqual([1, expect.stringContaining("The output was closed")]);
  expect(gist(await toolkiln(box, [...args, "--resume"], { input: lines(1, 2) }))).toEqual([2, 4]);
});

test("a failed row runs again by itself only if it changed nothing", async () => {
  const box = testToolbox();
  const statuses = { 1: 200, 2: 429 };
  const { host, url, seen } = await startService(({ body }) =>
    body === "3" ? new Promise(() => {}) : { status: statuses[body] },
  );
  const source = `export const permissions = { net: ["${host}"] };
export type Request = { n: number };
export async function run({ n }: Request): Promise<number> {
  await fetch("${url}", { method: "POST", body: String(n), signal: AbortSignal.timeout(3000) });
  throw new Error("No receipt.");
}`;
  await save(box, "pay", source);
  const batch = (...flags) =>
    toolkiln(box, ["run", "pay", "--jsonl", "-", ...flags], { input: lines(1, 2, 3) });
  expect((await batch()).stderr).toContain("2 rows may have made changes");
  expect(gist(await batch("--resume"))).toEqual(["uncertain", "tool_error", "uncertain"]);
  expect(seen.map(({ body }) => body).sort()).toEqual(["1", "2", "2", "3"]);
});

test("a durable row that was cut off goes on from its record, and is never started over", async () => {
  const { box, posted, hold, hasPosted } = await poster();
  const args = ["run", "post", "--jsonl", "-", "--durable"];
  const input = lines(1);
  hold.add(1);
  const child = start(box, args);
  child.stdin.end(input);
  await hasPosted(1);
  child.kill("SIGKILL");
  await once(child, "exit");

  const [{ error }] = rowsOf(await toolkiln(box, [...args, "--retry-uncertain"], { input }));
  expect(error.details.interrupt.effect).toBe("std::uncertain");
  expect((await toolkiln(box, ["review", error.details.id, "--reply", "{}"])).stdout).toBe("1\n");
  expect(gist(await toolkiln(box, [...args, "--retry-uncertain"], { input }))).toEqual(["skipped"]);
  expect(posted).toEqual([1]);
});

test("a CSV row stays done when its field gets another type", async () => {
  const box = testToolbox();
  const echo = (type) =>
    `export type Request = { n: ${type} };\nexport const run = ({ n }: Request) => n;`;
  const batch = (...flags) =>
    toolkiln(box, ["run", "echo", "--csv", "-", ...flags], { input: "n\n1\nA3\n" });
  await save(box, "echo", echo("number"));
  expect(gist(await batch())).toEqual([1, "invalid_argument"]);
  await save(box, "echo", echo("string"), { replace: true });
  expect(gist(await batch("--resume"))).toEqual(["skipped", "A3"]);
});
