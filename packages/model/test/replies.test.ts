import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { fenced } from "#core";
import { extractCode, extractJson, stripThinking } from "#model";

const TICKS = "```";
const REQUEST = "export type Request = { text: string };";
const RUN = "export function run({ text }: Request) {\n  return text;\n}";
const TOOL = `${REQUEST}\n\n${RUN}\n`;
const block = (text: string, label = "ts") => `${TICKS}${label}\n${text.trimEnd()}\n${TICKS}`;

/** Valid statements that look like a reply's own marks. */
const AWKWARD = [
  `const fence = "${TICKS}";`,
  `// Such as: ${TICKS}json`,
  `// Closes with };${TICKS}`,
  `/*\n${TICKS}\nexample\n${TICKS}\n*/`,
  `/**\n * ${TICKS}ts\n * run();\n * ${TICKS}\n */`,
  "const page = `\n\\`\\`\\`js\n~~~\nSome words.\n~~~\n`;",
  'const tags = ["<think>", "</think>"];',
  "const pattern = /<think>.*?<\\/think>/s;",
  "const sample = `\nDone.\n</think>\n`;",
  "// Drops all up to the end.</think>",
];
const tools = fc
  .array(fc.constantFrom(...AWKWARD), { maxLength: 4 })
  .map((parts) => `${[REQUEST, ...parts, RUN].join("\n")}\n`);
const prose = fc.constantFrom(
  "",
  "Here it is:",
  "It uses `run` and string[] on [0, 1).",
  "Вот {имя}.",
  "- One\n- Two",
);
const thinking = fc.constantFrom(
  "",
  "Hmm.\n</think>\n\n",
  `<think>\n${block("export const run = 1;")}\n{"a":1}\n</think>\n`,
);
const lineEnd = fc.constantFrom("\n", "\r\n");

describe("stripThinking", () => {
  test.each([
    "<think>\nHmm\n</think>\n\n42",
    " <THINKING>Hmm</THINKING>42",
    "<thought>Hmm</thought>42",
    "<think></think><think>Hmm</think>42",
    "Hmm\n</think>\n42",
    "</think>42",
    "It is 6 times 7.</think>42",
    '<think>Split on "</think>" first.</think>42',
    `Perhaps\n${block(TOOL)}\nNo.\n</think>\n42`,
  ])("leaves the answer of %j", (text) => {
    expect(stripThinking(text)).toBe("42");
  });

  test("leaves nothing of thinking that never ends", () => {
    expect(stripThinking("<think>First I")).toBe("");
  });

  test.each([
    "  42\n",
    "The </think> tag ends it.",
    "Use `</think>`.",
    "Write <think>Hmm.</think> first.",
    '{"text":"Done.</think>42"}',
    'Here: {"text":"Done.</think>42"}',
    block("</think>", "html"),
    "~~~\n</think>\n~~~",
  ])("does not touch %j", (text) => {
    expect(stripThinking(text)).toBe(text);
  });

  test("never damages code, fenced or not", () => {
    fc.assert(
      fc.property(prose, tools, fc.boolean(), (before, source, inFence) => {
        const answer = `${before}\n${inFence ? block(source) : source}`.trimStart();
        expect(stripThinking(answer)).toBe(answer);
        expect(stripThinking(`<think>Hmm</think>\n${answer}`)).toBe(answer);
      }),
    );
  });
});

describe("extractCode", () => {
  test.each([
    ["a use of it follows", `${block(TOOL)}\nUse:\n${block('const out = run({ text: "a" });')}`],
    [
      "other blocks come first",
      `${block("npm i x", "sh")}\n${block("{}", "json")}\n${block(TOOL, "TypeScript")}`,
    ],
    ["it corrects a draft", `${block(TOOL.replace("text;", "1;"))}\nOr rather:\n${block(TOOL)}`],
    ["a part is quoted after it", `${block(TOOL)}\nNote:\n${block(RUN)}`],
    ["it comes in two parts", `${block(REQUEST)}\nThen:\n${block(RUN)}`],
    ["the fence has no label", block(TOOL, "")],
    ["the label is a file", block(TOOL, "impl.ts")],
    ["the fence is tildes", `~~~ts\n${TOOL}~~~`],
    ["the fence is never closed", `Here:\n${TICKS}ts\n${TOOL}`],
    ["the fence is never opened", `${TOOL}${TICKS}\nDone.`],
    ["the fence opens after a sentence", `Here it is: ${block(TOOL)}`],
    ["the fence closes after the last brace", `${TICKS}ts\n${TOOL.trimEnd()}${TICKS}\nDone.`],
    ["it is indented in a list", `1. Save:\n${block(TOOL).replace(/^/gm, "   ")}`],
    ["all the reply is fenced", block(`Here:\n${block(TOOL)}`, "markdown")],
    ["it is bare, with a BOM", `\uFEFF${TOOL}`],
    ["it is bare, and a fenced use follows", `${TOOL}\nUse:\n${block("run({});")}`],
    [
      "it is bare, amid talk",
      `Sure.\n\n${TOOL}\nThis returns the text (as it is).\n\n\`run\` is pure,\nand so it is safe.`,
    ],
  ])("finds the tool when %s", (_, reply) => {
    expect(extractCode(reply)).toBe(TOOL);
  });

  test("keeps bare code that has no semicolons", () => {
    const source =
      "export type Request = number\nexport const run = (n: Request) =>\n  n + 1\n\nObject.freeze(run)\n";
    expect(extractCode(`${source}\nThat is all.`)).toBe(source);
  });

  test("returns code with no run, for the check to refuse", () => {
    expect(extractCode(block("export const main = 1;"))).toBe("export const main = 1;\n");
  });

  test.each([
    "",
    "Which currency?",
    "let me know which type you want.\nimport duties differ.",
    "Should I `export function run` as async?",
    block("", "ts"),
    `Like this?\n${block('{ "a": 1 }', "json")}`,
    `<think>${block(TOOL)}</think>Which currency?`,
  ])("finds none in %j", (reply) => {
    expect(extractCode(reply)).toBeUndefined();
  });

  test("returns any tool exactly, however it is wrapped", () => {
    const wrappers = fc.constantFrom(
      block,
      (text) => fenced(text, "ts"),
      (text) => text,
    );
    fc.assert(
      fc.property(
        thinking,
        prose,
        tools,
        wrappers,
        prose,
        lineEnd,
        (thought, before, source, wrap, after, eol) => {
          expect(
            extractCode(`${thought}${before}\n${wrap(source)}\n${after}`.replaceAll("\n", eol)),
          ).toBe(source);
        },
      ),
      { numRuns: 500 },
    );
  });
});

describe("extractJson", () => {
  test("refuses to round a number, and takes no other JSON in its place", () => {
    expect(extractJson('Not {"id": 1} but {"id": 1234567890123456789}.')).toEqual({
      fault: expect.stringMatching(/1234567890123456789.*Send it as text/),
    });
  });

  test.each([
    [" null ", null],
    ["42", 42],
    ['"a [1]"', "a [1]"],
    [block("false", "json"), false],
    [`${block('{"old":true}', "json")}\nOr rather:\n${block('{"a":1}', "json")}`, { a: 1 }],
    ['As in [1], it is {"a":"} \\" ]"}.', { a: '} " ]' }],
    [`${TICKS}json {"a":1} ${TICKS}`, { a: 1 }],
    [`${TICKS}json{"a":1}${TICKS}`, { a: 1 }],
    ['The form is { a: number }, so [1, {"a": 2}]', [1, { a: 2 }]],
  ])("reads %j", (reply, value) => {
    expect(extractJson(reply)).toEqual({ value });
  });

  test.each([
    "",
    "There are 42.",
    "A string[] will do.",
    '{"cases":[{"a":1},{"b":',
    '{"cases":[{"a":1}],}',
    "{cases: [1, 2]}",
    '{\n  // Cases\n  "cases": [{"a":1}]\n}',
    '<think>{"a":1}</think>No.',
  ])("finds none in %j", (reply) => {
    expect(extractJson(reply)).toEqual({});
  });

  const texts = fc.constantFrom(
    TICKS,
    "</think>",
    "Done.</think>",
    "<think>",
    "}",
    '"',
    "\\",
    "/*",
  );
  const objects = fc.dictionary(fc.string(), fc.oneof(fc.jsonValue(), texts));

  test("returns any object exactly, however it is wrapped", () => {
    const wrappers = fc.constantFrom(
      (text) => `\n${block(text, "json")}\n`,
      (text) => ` ${text} `,
    );
    fc.assert(
      fc.property(
        thinking,
        prose,
        objects,
        fc.nat(2),
        wrappers,
        prose,
        (thought, before, value, indent, wrap, after) => {
          const text = JSON.stringify(value, null, indent);
          expect(extractJson(thought + before + wrap(text) + after)).toEqual({
            value: JSON.parse(text),
          });
        },
      ),
      { numRuns: 500 },
    );
  });

  test("never returns a part of an object that was cut short", () => {
    fc.assert(
      fc.property(objects, fc.nat(), (value, cut) => {
        const text = JSON.stringify(value, null, 1);
        expect(extractJson(text.slice(0, cut % text.length))).toEqual({});
      }),
    );
  });
});

test.each([
  "[",
  "[1,",
  "{",
  " ",
  "\n",
  "`",
  `${TICKS}ts\n`,
  "/*\n",
  "<think></think>",
  "export {",
  "}",
  "a.",
])("a reply that is stuck on %j is read to its end", (piece) => {
  const reply = piece.repeat(300_000 / piece.length);
  expect(extractJson(reply)).toEqual({});
  expect((extractCode(reply) ?? "").length).toBeLessThanOrEqual(reply.length + 1);
  expect(extractCode(`${block(TOOL)}\n${reply}`)).toBe(TOOL);
});
