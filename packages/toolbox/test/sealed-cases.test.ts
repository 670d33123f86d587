import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { describe, expect, test } from "vitest";
import { initToolbox } from "#store";
import { approve, pass } from "#toolkiln";
import {
  errorOf,
  okValue,
  on,
  recorder,
  save,
  testToolbox,
} from "../../../test/support/toolbox.js";
import { resultOf, tool } from "./sealed-support.js";

const poster = (text = "hi") =>
  tool(
    { net: ["x.test"], read: ["."], write: ["."] },
    `const post = (to: string) => fetch("https://x.test/" + to, { method: "POST", body: JSON.stringify({ text: "${text}", to }) });
     await fetch("https://x.test/");
     await post("a");
     await post("b");
     await move("old.txt", "new.txt");
     await writeFile("same.txt", await readFile("same.txt"));
     return null;`,
  );
const given = { fetch: [{ reply: {} }], files: { "old.txt": "1", "same.txt": "2" } };
const does = {
  fetch: [{ json: { text: "hi" } }, { url: "*/a" }],
  files: { "old.txt": null, "new.txt": "1" },
};
const POSTS = { name: "posts", request: {}, given, expected: null, does };
const casesFile = (box, name) => join(box.dir, name, "tool.test.json");

describe("does", () => {
  test("lists all the changes of each kind that it names, in any order", async () => {
    const box = testToolbox();
    const withDoes = (does) => resultOf(box, poster(), { given, does });
    expect((await withDoes(does)).status).toBe("passed");
    expect((await withDoes({ exec: [], call: [] })).status).toBe("passed");
    expect((await withDoes({ fetch: [{ url: "*/a" }, { url: "*/a" }] })).status).toBe("failed");
    expect((await withDoes({ files: { ...does.files, "new.txt": "*" } })).status).toBe("failed");

    const { message, changed } = await withDoes({ fetch: [{}], files: { "new.txt": "1" } });
    expect(message).toMatch(/does.fetch says \[{}] but it did .*"to":"b".*does.files/);
    expect((await withDoes(changed)).status).toBe("passed");
  });

  test("`did` has each effect in brief, and counts those past 500", async () => {
    const box = testToolbox();
    expect((await resultOf(box, poster(), { given })).did.slice(2)).toEqual([
      {
        effect: "std::fetch",
        operation: "POST",
        target: "https://x.test/b",
        sent: '{"text":"hi","to":"b"}',
        reply: "200",
      },
      { effect: "std::write", operation: "move", target: "old.txt", sent: "new.txt" },
      { effect: "std::read", operation: "readFile", target: "same.txt" },
      { effect: "std::write", operation: "writeFile", target: "same.txt", sent: "2" },
    ]);
    const many = tool({ env: ["A"] }, `for (let n = 0; n < 510; n++) env("A"); return null;`);
    const { did, didMore } = await resultOf(box, many, {});
    expect([did.length, didMore]).toEqual([500, 10]);
  });
});

describe("throws", () => {
  const source = `export type Request = { n: number };
export function run({ n }: Request): number {
  if (n < 0) throw new RangeError("too low");
  return n;
}`;

  test.each([
    [-1, "too low", "passed"],
    [-1, "", "passed"],
    [-1, "too high", "failed"],
    [-1, "impl.ts", "failed"],
    [-1, "threw", "failed"],
    [1, "", "failed"],
    ["not a number", "", "failed"],
  ])("for %j, %j has %s", async (n, throws, status) => {
    const one = { request: { n }, given: undefined, throws };
    expect(await resultOf(testToolbox(), source, one)).toMatchObject({ status, expected: null });
  });

  test("an error's place is that of a real run", async () => {
    const box = testToolbox();
    await save(box, "tool", source);
    const { actual } = await resultOf(box, source, { request: { n: -1 } });
    expect(actual.error.message).toBe(
      errorOf(await box.runTool("tool", { n: -1 }), "tool_error").message,
    );
  });
});

describe("a malformed case", () => {
  test.each([
    [{ given: [] }, "given"],
    [{ given: null }, "given"],
    [{ given: { fecth: [] } }, "given.fecth"],
    [{ given: { fetch: [{ reply: { status: "ok" } }] } }, "given.fetch[0].reply.status"],
    [{ given: { fetch: [{ reply: { body: "" } }] } }, "given.fetch[0].reply.body"],
    [{ given: { fetch: [{ reply: { json: 1, text: "" } }] } }, "given.fetch[0].reply"],
    [{ given: { exec: [{ command: "ls" }] } }, "given.exec[0]"],
    [{ given: { files: { "../a": "" } } }, 'given.files["../a"]'],
    [{ given: { files: { "/a": "" } } }, 'given.files["/a"]'],
    [{ given: { files: { a: { base64: "?" } } } }, "given.files.a.base64"],
    [{ given: { files: { a: "", "a/b": "" } } }, 'given.files["a/b"]'],
    [{ given: { env: { A: 1 } } }, "given.env.A"],
    [{ given: { now: "2025-01-01T10:00" } }, "given.now"],
    [{ given: { timeZone: "Mars/Base" } }, "given.timeZone"],
    [{ does: { fetch: [] } }, "given"],
    [{ given: {}, does: {} }, "does"],
    [{ given: {}, does: { llm: [] } }, "does.llm"],
    [{ given: {}, dose: { files: {} } }, "dose"],
    [{ givn: { fetch: [] } }, "givn"],
    [{ given: {}, does: { fetch: [{ method: "get" }] } }, "does.fetch[0]"],
    [{ throws: true }, "throws"],
    [{ throws: "", expected: 1 }, "expected"],
  ])("%j is refused at %s", async (fields, path) => {
    const examples = [{ request: {}, expected: null, ...fields }];
    const { details } = errorOf(
      await testToolbox().checkTool({ source: poster(), examples }),
      "invalid_argument",
    );
    expect(details.argument).toBe(`examples[0].${path}`);
  });

  test("in tool.test.json is refused with the file", async () => {
    const box = testToolbox();
    await save(box, "poster", poster());
    writeFileSync(
      casesFile(box, "poster"),
      JSON.stringify({ scenarios: [{ ...POSTS, gievn: {} }] }),
    );
    expect(errorOf(await box.testTool("poster"), "invalid_argument").message).toMatch(
      /tool\.test\.json, scenarios\[0]\.gievn is not a known field/,
    );
  });
});

describe("saved cases", () => {
  test("a failing one stops a save before anyone is asked", async () => {
    const asked = recorder();
    const box = testToolbox({ onInterrupt: asked });
    const input = { name: "poster", purpose: "Posts.", source: poster("bye"), examples: [POSTS] };
    errorOf(await box.writeTool(input), "tests_failed");
    expect(asked.seen).toEqual([]);
  });

  test("they are stored apart, fit the schema that the file names, and need no approval", async () => {
    const box = testToolbox();
    await initToolbox(box.dir);
    const failing = { request: {}, given: { fetch: [{ error: "down" }] }, throws: "down" };
    await save(box, "poster", poster(), {
      examples: [POSTS, failing, { request: {}, expected: 1 }],
    });
    const file = JSON.parse(readFileSync(casesFile(box, "poster"), "utf8"));
    expect(file).toMatchObject({ cases: [{ expected: 1 }], scenarios: [POSTS, failing] });
    const schema = JSON.parse(readFileSync(join(box.dir, "poster", file.$schema), "utf8"));
    const fits = new Ajv({ allowUnionTypes: true }).compile(schema);
    expect([fits(file), fits({ scenarios: [{ request: 1, given: { fech: [] } }] })]).toEqual([
      true,
      false,
    ]);

    const report = okValue(await box.testTool("poster", { home: box.workspace }));
    expect(report).toMatchObject({ passed: 2, notRun: 1, untested: [] });
  });

  test("they go through a pause, an approval and a rollback", async () => {
    const box = testToolbox({ onInterrupt: () => pass() });
    const input = { name: "poster", purpose: "Posts.", source: poster(), examples: [POSTS] };
    const { id, interrupt } = errorOf(await box.writeTool(input), "paused").details;
    expect(interrupt.data.tests.cases[0].did).toHaveLength(6);
    okValue(await box.resumeDraft(id, approve()));

    writeFileSync(join(box.dir, "poster/impl.ts"), poster("bye"));
    const onInterrupt = on("std::toolbox::save", approve());
    errorOf(await box.approveTool("poster", { onInterrupt }), "tests_failed");
    okValue(await box.rollbackTool("poster", 1, { onInterrupt }));
    expect(okValue(await box.testTool("poster")).cases).toMatchObject([POSTS]);
  });

  test("a new version shows what it does differently, and keeps the case as it now is", async () => {
    const [asked, notes] = [recorder(), []];
    const box = testToolbox();
    await save(box, "poster", poster(), { examples: [POSTS] });
    const next = { name: "poster", purpose: "Posts.", source: poster("bye"), replace: true };
    errorOf(await box.writeTool({ ...next, keepExamples: true }), "tests_failed");

    const onEvent = ({ message }) => message && notes.push(message);
    okValue(await box.writeTool({ ...next, onInterrupt: asked, onEvent }));
    const [changed] = asked.dataOf("std::toolbox::save")[0].changes.changedCases;
    expect(changed.case.changed.fetch[0].json.text).toBe("bye");
    expect(notes).toEqual([expect.stringMatching(/"posts" expected .*"hi".*now expects .*"bye"/)]);
    expect(okValue(await box.testTool("poster")).cases).toMatchObject([
      { given, origin: "generated" },
    ]);
  });

  test.each([
    ["ends in an error", 'throw new Error("no");'],
    [
      "asks for what its world lacks",
      'await fetch("https://x.test/new").catch(() => {}); return 1;',
    ],
  ])("a case is dropped, with a note, by a new version that %s", async (_, body) => {
    const [box, notes] = [testToolbox(), []];
    const NET = { net: ["x.test"] };
    const one = (name, seed) => ({ name, request: {}, given: { seed }, expected: 1 });
    await save(box, "one", tool(NET, "return 1;"), { examples: [one("mine", 1)] });
    const file = JSON.parse(readFileSync(casesFile(box, "one"), "utf8"));
    file.scenarios.push({ ...one("imagined", 2), origin: "generated" });
    writeFileSync(casesFile(box, "one"), JSON.stringify(file));

    const onEvent = ({ message }) => message && notes.push(message);
    await save(box, "one", tool(NET, body), { replace: true, onEvent });
    const fate =
      "expected 1 for {}, and is dropped, as it now ends in an error, or asks for what its world lacks. The tool's history keeps it.";
    expect(notes).toEqual([`The example "mine" ${fate}`, `The case "imagined" ${fate}`]);
    expect(okValue(await box.testTool("one")).cases).toEqual([]);
  });

  test("keepExamples refuses to vouch for an example that cannot be run", async () => {
    const box = testToolbox();
    await save(box, "poster", poster(), { examples: [{ request: {}, expected: null }] });
    const next = { name: "poster", purpose: "Posts.", source: poster("bye"), replace: true };
    const { message } = errorOf(
      await box.writeTool({ ...next, keepExamples: true }),
      "tests_failed",
    );
    expect(message).toContain("not sealed");
  });

  test("a call's own time limit is no verdict on a case", async () => {
    const box = testToolbox();
    const source = tool({}, "await new Promise<void>((done) => setTimeout(done, 30)); return 1;");
    await save(box, "slow", source, { examples: [{ request: {}, expected: 1 }] });
    expect(okValue(await box.testTool("slow", { maxTime: 1 })).passed).toBe(1);
  });
});

describe("untested lines", () => {
  const source = `import { env } from "std:env";
export const permissions = { env: ["A"] };
export type Request = { n: number };

function label(n: number): string {
  switch (n) {
    case 1:
      return "one";
    default:
      return env("A") ?? "many";
  }
}

export function run({ n }: Request): string[] {
  if (n < 0) throw new Error("negative");
  else if (n > 100) {
    console.log(
      "large",
    );
  }
  const sign = n > 50 ? "+" : "";
  outer: for (const a of [1]) for (const b of [a]) if (b) continue outer;
  const rest = Array.from({ length: n - 1 }, () =>
    n > 2
      ? sign
      : "small",
  );
  return [label(n), ...rest];
}
`;
  const one = (n, expected) => ({ request: { n }, given: {}, expected });
  const NEGATIVE = { request: { n: -1 }, given: {}, throws: "negative" };

  test.each([
    [[one(1, ["one"])], [10, 15, 17, 18, 24, 25, 26]],
    [
      [one(1, ["one"]), one(2, ["many", "small"]), NEGATIVE],
      [17, 18, 25],
    ],
    [[], undefined],
  ])("are those with code that no case reached (%#)", async (examples, untested) => {
    const box = testToolbox();
    expect(okValue(await box.checkTool({ source, examples })).tests.untested).toEqual(untested);
    expect(existsSync(box.dir)).toBe(false);
  });

  test("are absent once a probed run times out, and that case is run again with no probes", async () => {
    // It never ends while a probe stands before the `return`.
    const source = tool(
      {},
      `function plain() { return 1; }
       while (!/^[^{]*[{]\\s*return/.test(String(plain))) {}
       return plain();`,
    );
    const input = { source, examples: [{ request: {}, given: {}, expected: 1 }], maxTime: 2000 };
    const { tests } = okValue(await testToolbox().checkTool(input));
    expect(tests.passed).toBe(1);
    expect(tests).not.toHaveProperty("untested");
  });

  test("count the saved version's cases too", async () => {
    const box = testToolbox();
    await save(box, "labels", source, { examples: [one(2, ["many", "small"]), NEGATIVE] });
    const next = { name: "labels", source, replace: true, examples: [one(1, ["one"])] };
    expect(okValue(await box.checkTool(next)).tests.untested).toEqual([17, 18, 25]);
  });
});
