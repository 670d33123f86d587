import { expect, test } from "vitest";
import { filesRun } from "./files/run.js";
import { failureOf, serve, startRun } from "./host.js";

const WRITE = { write: ["."] };
const lines = (count, word) =>
  Array.from({ length: count }, (_, i) => `${word} ${i + 1}\n`).join("");

async function diffOf(old, text, permissions = WRITE, grant = {}) {
  const run = filesRun(permissions, old === undefined ? {} : { a: old }, grant);
  await run.write("a", text);
  return run.interrupts[0].data.diff;
}

test.each([
  ["a changed line", "a\nb\n", "a\nc\n", "@@ -1,2 +1,2 @@\n a\n-b\n+c"],
  ["an emptied file", "a\n", "", "@@ -1,1 +0,0 @@\n-a"],
  ["a new file", undefined, "a\nb\n", "[A new file of 4 bytes]\n+a\n+b"],
  ["no change", "a\n", "a\n", "[No change]"],
  ["CRLF", "a\r\nb\r\n", "a\r\nc\r\n", "@@ -1,2 +1,2 @@\n a\n-b\n+c"],
  ["only line ends", "a\r\nb\r\n", "a\nb\n", "[Line ends change from CRLF to LF]"],
  ["binary", "a", "\0\0", "[Replaces 1 bytes with 2 bytes of binary data]"],
  [
    "a huge file",
    "x".repeat(2 ** 21),
    "ab",
    "[Replaces 2 MB (too large to show) with 2 bytes]\n+ab",
  ],
])("a write's diff: %s", async (_, old, text, expected) => {
  expect(await diffOf(old, text)).toBe(expected);
});

test("a long diff is cut visibly, between characters, and still shows both sides", async () => {
  const rewritten = await diffOf(lines(5000, "old"), lines(5000, "new"));
  expect(rewritten).toMatch(
    /^\[Too many changes.*\n-old 1\n[^+]*\+new 1\n.*\n\[Cut: \d+ more characters\]$/s,
  );
  expect(rewritten.length).toBeLessThan(4100);
  expect(await diffOf(`${"😀".repeat(9000)}\n`, "b\n")).toMatch(/\n-(😀)+ \[Line cut\]\n\+b$/u);
});

test("a removal, or a move onto a file, shows what is lost", async () => {
  const run = filesRun(WRITE, { a: "new", b: "lost\n", "c/y": "", "c/x": "", d: lines(99, "d") });
  await run.move("a", "b", { overwrite: true });
  await run.remove("c", { recursive: true });
  await run.remove("d");
  expect(run.interrupts.map(({ data }) => data.diff)).toEqual([
    undefined,
    "[Removes 5 bytes]\n-lost",
    "[Removes a folder that holds 2 items]\n-x\n-y",
    expect.stringMatching(/-d 11\n\[Cut: \d+ more characters\]$/),
  ]);
});

test("a declared secret is hidden on both sides, even where the text is cut", async () => {
  const permissions = { ...WRITE, secrets: { KEY: [], UNSET: [] } };
  const grant = { secrets: { KEY: "hunter2\r\nhunter3" } };
  const old = "k=hunter2\r\nhunter3\n";
  expect(await diffOf(old, `${old}b\n`, permissions, grant)).toBe(
    "@@ -1,1 +1,2 @@\n k=[secret KEY]\n+b",
  );
  expect(await diffOf(`${"x".repeat(493)}${old}`, "", permissions, grant)).not.toContain("hun");
});

test.each([({ data }) => data.diff, ({ data }) => Promise.reject(new Error(data.diff))])(
  "a faulty handler does not hand the diff to the tool",
  async (handler) => {
    const { message, details } = await failureOf(
      filesRun(WRITE, { a: "private\n" }, { handler }).write("a"),
    );
    expect(message).toContain("a handler threw");
    expect(JSON.stringify([message, details])).not.toContain("private");
  },
);

test("no diff is made for nobody, or in a sealed run", async () => {
  expect(await diffOf("a", "b", WRITE, { unattended: true })).toBeUndefined();
  expect(await diffOf("a", "b", WRITE, { standIn: {} })).toBeUndefined();
  expect(await diffOf("a", "b", WRITE, { unattended: true, durable: true })).toContain("+b");
});

test("a request shows its body, and sends all of it", async () => {
  const { url, requests } = await serve();
  const run = startRun(
    { net: ["127.0.0.1"], secrets: { KEY: [] } },
    { secrets: { KEY: "hunter2" } },
  );
  const long = `a${"😀".repeat(5000)}`;
  for (const body of [null, "key=hunter2", [255, 0], long])
    await run.fetch(url, { method: "POST", body });
  expect(run.interrupts.map(({ data }) => data.body)).toEqual([
    undefined,
    "key=[secret KEY]",
    "[2 bytes of binary data]",
    `a${"😀".repeat(1999)}\n[Cut: 19.5 KB in all]`,
  ]);
  expect(requests.at(-1).body.toString()).toBe(long);
});
