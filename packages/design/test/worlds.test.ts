import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { approve, pass, scriptedModel } from "#toolkiln";
import { code, TASK } from "../../../test/support/design.js";
import { errorOf, okValue, recorder, testToolbox } from "../../../test/support/toolbox.js";
import { workshop } from "./harness.js";

const fence = (source) => `\`\`\`ts\n${source}\n\`\`\``;
const written = (...list) => JSON.stringify({ cases: list });

const NAMES = { name: "owner", purpose: "Names an order's owner.", request: "{ id: number }" };
const lookUp = (check = 'if (!reply.ok) throw new Error("down");') =>
  fence(`export type Request = { id: number };
export const permissions = { net: ["shop.test"] };
async function get(path: string): Promise<string> {
  const reply = await fetch("https://shop.test/" + path); // only in the code
  ${check}
  return reply.text();
}
export const run = async ({ id }: Request) => (await get("users/" + await get("orders/" + id))).toUpperCase();`);

const ORDER = { url: "*/orders/1", reply: { text: "7" } };
const USER = { url: "*/users/7", reply: { text: "Ada" } };
const ordinary = (...fetch) => ({
  name: "ordinary",
  request: { id: 1 },
  given: { fetch },
  expected: "ADA",
});
const DOWN = {
  name: "down",
  request: { id: 1 },
  given: { fetch: [{ reply: { status: 500 } }] },
  throws: "",
};

describe("a tool with effects", () => {
  test("is tested in worlds that the tester completes, seeing neither code nor results", async () => {
    const malformed = { ...DOWN, given: { fetch: [{ reply: { code: 500 } }] } };
    const { box, prompts, reviews } = await workshop({
      author: lookUp(),
      tester: [written(ordinary(ORDER), malformed), written(DOWN, ordinary(ORDER, USER))],
    });
    okValue(await box.designTool({ ...NAMES, secondOpinion: true }));

    expect(prompts.tester[0]).toMatch(/"net":\["shop.test"][\s\S]*shop.test\/orders\/\d/);
    expect(prompts.tester[1]).toMatch(/down: .*reply.code[\s\S]*ordinary:\n.*shop.test\/users\/7/);
    expect(prompts.tester.join()).not.toMatch(/only in the code|toUpperCase/);
    expect(prompts.second).toEqual([]);
    expect(reviews[0]).toMatchObject({
      tested: true,
      tests: { passed: 2, untested: [] },
      disputes: [],
      notes: [expect.stringContaining("imagined by a model")],
    });
    expect(okValue(await box.testTool("owner")).passed).toBe(2);
  });

  test("a case that fails is a dispute, and is a redraft only once a person sides with it", async () => {
    const { box, prompts, reviews } = await workshop(
      { author: [lookUp(""), lookUp()], tester: [written(ordinary(ORDER, USER), DOWN)] },
      [approve({ examples: [DOWN] })],
    );
    okValue(await box.designTool(NAMES));
    expect(reviews[0].disputes).toMatchObject([
      { draft: { value: "" }, other: { error: {} }, from: "tester", case: { given: DOWN.given } },
    ]);
    expect(reviews[0].source).not.toContain("reply.ok");
    expect(prompts.author[1]).toMatch(
      /expected an error but got ""\.\n +It GETs shop.test\/orders\/1 \(500\)/,
    );
    expect(reviews[1]).toMatchObject({ disputes: [], tests: { passed: 2 } });
  });

  test("a handler that settles by request alone ends the dispute", async () => {
    const settle = approve({ examples: [{ request: { id: 1 }, expected: "BEN" }] });
    const { box, reviews } = await workshop({ author: lookUp(""), tester: written(DOWN) }, [
      settle,
    ]);
    okValue(await box.designTool(NAMES));
    expect(reviews.map(({ disputes }) => disputes.length)).toEqual([1, 0]);
  });

  test("a tester that cannot complete a world is not asked for ever", async () => {
    const { box, prompts, reviews } = await workshop({
      author: lookUp(),
      tester: written(ordinary(ORDER)),
    });
    okValue(await box.designTool(NAMES));
    expect(prompts.tester).toHaveLength(2);
    expect(reviews[0].disputes[0].case.unanswered).toEqual([expect.stringContaining("users/7")]);
    expect(reviews[0].notes).toContain("In no generated case does a service fail.");
  });

  test.each([
    ["has no reply", {}, "no reply for tester"],
    ["writes no cases", { tester: "Sorry." }, "held no cases"],
    [
      "runs out of budget",
      { author: { text: lookUp(), usage: { inputTokens: 1, outputTokens: 1, cost: 1 } } },
      "limit",
    ],
  ])("a tester that %s gives a note", async (_, script, words) => {
    const asked = recorder();
    const model = scriptedModel(
      { author: [lookUp()], ...script },
      { price: { input: 1, output: 1 } },
    );
    okValue(await testToolbox({ model }).designTool({ ...NAMES, onInterrupt: asked }));
    const [{ notes, tested }] = asked.dataOf("std::toolbox::review");
    expect([tested, notes.at(-1)]).toEqual([false, expect.stringContaining(words)]);
  });

  test("a waiting draft keeps its cases and assumptions, and is accepted with no model", async () => {
    const author = [`${lookUp()}\nASSUMPTION: Names are in capitals.`];
    const model = scriptedModel({ author, tester: [written(DOWN)] });
    const box = testToolbox({ onInterrupt: () => pass() });
    const first = errorOf(await box.designTool({ ...NAMES, model }), "paused").details;
    const again = errorOf(await box.resumeDraft(first.id, pass()), "paused").details;
    expect(again.interrupt.data).toMatchObject({
      assumptions: ["Names are in capitals."],
      tests: { passed: 1 },
    });
    okValue(await box.resumeDraft(again.id, approve()));
    expect(model.calls).toHaveLength(2);
  });
});

test("the tester's `throws` finds a validator that lets a request through", async () => {
  const strict = 'n < 0 ? (() => { throw new Error("negative"); })() : n * 2';
  const { box, prompts, reviews } = await workshop({
    author: [code("n * 2"), code(strict)],
    second: code(strict),
    tester: written(
      { request: { n: -1 }, throws: true },
      { request: { n: 1 }, expected: 2, throws: null },
    ),
  });
  okValue(await box.designTool(TASK));
  expect(prompts.author[1]).toContain("expected an error but got -2");
  expect(prompts.second[0]).not.toContain("std:");
  expect(reviews[0].tests.passed).toBe(2);
});

test("a recursive result is shown whole to the tester and the second author", async () => {
  const tree = fence(`export type Request = { n: number };
type Tree = { size: number; children: Tree[] };
export const run = ({ n }: Request): Tree => ({ size: n, children: [] });`);
  const { box, prompts } = await workshop({ author: tree, second: tree, tester: written() });
  okValue(await box.designTool({ ...TASK, secondOpinion: true }));
  for (const prompt of [prompts.tester[0], prompts.second[0]])
    expect(prompt).toContain("type Result = { size: number; children: Result[] };");
});

describe("assumptions", () => {
  test.each([
    "ASSUMPTION: In cents.\nASSUMPTION: Halves go up.",
    "- **ASSUMPTION:** In cents.\r\n- **ASSUMED**: Halves go up.",
    "## Assumptions\n\n1. In cents.\n2. Halves go up.\n\nThat is all.",
    "ASSUMPTIONS:\n- In cents.\n- Halves go up.",
  ])("are read from %j", async (remarks) => {
    const script = {
      author: `${code("n * 2 /*\nASSUMPTION: of the code */")}\n${remarks}`,
      tester: written(),
    };
    const { box, prompts, reviews } = await workshop(script);
    okValue(await box.designTool(TASK));
    expect(reviews[0].assumptions).toEqual(["In cents.", "Halves go up."]);
    expect(prompts.tester[0]).not.toContain("cents");
  });

  test("outlast a mended draft, but not feedback", async () => {
    const author = [
      `${code("m")}\nASSUMPTION: In cents.`,
      code("n * 2"),
      `${code("n + n")}\nASSUMPTION: None.`,
    ];
    const { box, reviews } = await workshop({ author, tester: written() }, [approve("Add.")]);
    okValue(await box.designTool(TASK));
    expect(reviews.map(({ assumptions }) => assumptions)).toEqual([["In cents."], []]);
  });
});

describe("samples", () => {
  const rows = `\uFEFFamount\r\n${"2\r\n".repeat(99)}802\r\n`;
  const total = 'text.trim().split("\\n").slice(1).reduce((sum, row) => sum + Number(row), 0)';
  const reader = fence(`import { readFile } from "std:fs";
export const permissions = { read: ["."] };
export type Request = { path: string };
export const run = ({ path }: Request) => readFile(path).then((text) => ${total});`);
  const TOTAL = {
    name: "total",
    purpose: "Totals an export.",
    request: "{ path: string }",
    samples: ["export.csv"],
  };

  async function withSample(script, decisions) {
    const shop = await workshop(script, decisions);
    writeFileSync(join(shop.box.workspace, "export.csv"), rows);
    return shop;
  }

  test.each([
    [
      "a case's file",
      written({
        request: { path: "in/a.csv" },
        given: { files: { "in/a.csv": "amount\n1" } },
        expected: 1,
      }),
    ],
    ["nothing", written()],
  ])(
    "the model sees the start, and the draft reads all of it in place of %s",
    async (_, tester) => {
      const { box, prompts, reviews } = await withSample({ author: reader, tester });
      okValue(await box.designTool(TOTAL));
      for (const prompt of [prompts.author[0], prompts.tester[0]]) {
        expect(prompt).toMatch(
          /"export.csv" \(313 bytes; starts with a byte order mark; CRLF[\s\S]*amount/,
        );
        expect(prompt).not.toContain("802");
      }
      expect(reviews[0].sampleRuns).toMatchObject([
        { sample: "export.csv", actual: { value: 1000 } },
      ]);
      expect(JSON.stringify(okValue(await box.testTool("total")))).not.toContain("802");
    },
  );

  test("a pure tool gets the text in its request", async () => {
    const author = fence(`export type Request = { text: string; unit: "kilogrammes" };
export const run = ({ text }: Request) => ${total};`);
    const tester = written({ request: { text: "amount\n1", unit: "kilogrammes" }, expected: 1 });
    const { box, reviews } = await withSample({ author, tester });
    okValue(await box.designTool({ ...TOTAL, request: '{ text: string; unit: "kilogrammes" }' }));
    expect(reviews[0].sampleRuns).toMatchObject([
      { request: { text: "<export.csv>", unit: "kilogrammes" }, actual: { value: 1000 } },
    ]);
  });

  test("one that cannot be tried, or has gone, is a note", async () => {
    const { box, reviews } = await withSample({ author: code("n * 2"), tester: written() }, [
      pass(),
    ]);
    const { id } = errorOf(
      await box.designTool({ ...TASK, samples: TOTAL.samples }),
      "paused",
    ).details;
    rmSync(join(box.workspace, "export.csv"));
    okValue(await box.resumeDraft(id, approve()));
    expect(reviews.map(({ notes }) => notes[0])).toEqual([
      expect.stringContaining("no text for it"),
      expect.stringContaining("ENOENT"),
    ]);
  });

  test.each([[["missing.csv"]], [["."]], ["export.csv"]])(
    "%j is refused before a model is paid",
    async (samples) => {
      const { box, requests } = await withSample({});
      errorOf(await box.designTool({ ...TOTAL, samples }), "invalid_argument");
      expect(requests).toEqual([]);
    },
  );
});
