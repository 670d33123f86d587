import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { readOnly, temporaryToolbox } from "#toolkiln";
import { plant } from "../support/files.js";
import { startModelServer } from "../support/model-server.js";
import { expectTrueOnDisk, installTool, packTool } from "../support/packs.js";
import { errorOf, okValue } from "../support/toolbox.js";

const SYNONYMS = { refund: "reimburse", password: "credentials" };

/** Counts words, in places that depend on the model's name. A name ends in its dimensions. */
function embedding(model, text) {
  const vector = Array(Number(/\d+$/.exec(model)[0])).fill(0);
  for (const word of text.toLowerCase().match(/\p{L}+/gu) ?? []) {
    const letters = [...(model + (SYNONYMS[word] ?? word))];
    const place = letters.reduce((sum, letter) => (sum * 131 + letter.charCodeAt(0)) % 65521, 0);
    vector[place % vector.length] += place % 3 ? 1 : -1;
  }
  return vector;
}

const toolbox = temporaryToolbox();
let server;
beforeAll(async () => {
  server = await startModelServer(({ body }) => ({
    embeddings: body.input.map((text) => embedding(body.model, text)),
  }));
  await installTool(toolbox, "code", "codeSearch");
});
afterAll(() => Promise.all([toolbox.close(), server.close()]));

const SHOP = {
  "src/возврат денег.ts": "\uFEFFfunction reimburse(order) {\r\n  pay(order);\r\n}\r\n",
  "src/login.py": "def check(credentials):\n    return known(credentials)\n",
  "docs/cart.md": "The cart adds up prices.\n",
};
const ALL = Object.keys(SHOP).sort();

function project(tree = SHOP) {
  const workspace = plant(mkdtempSync(join(toolbox.workspace, "my project ")), tree);
  const model = { baseURL: server.baseURL, apiKey: "none", price: { input: 1, output: 0 } };

  /** A run's result, with the files that it sent to the model. */
  async function run(request = {}, options = {}) {
    server.requests.length = 0;
    const settings = { workspace, ...model, embedModel: "small-256", ...options };
    const result = await toolbox.runTool("codeSearch", { query: "refund", ...request }, settings);
    const texts = server.requests.slice(1).flatMap(({ body }) => body.input);
    return { result, sent: [...new Set(texts.map((text) => text.split("\n")[0]))].sort() };
  }
  async function search(request = {}, options = {}) {
    const { result, sent } = await run(request, options);
    const value = okValue(result);
    return { ...value, sent, best: value.matches[0]?.path };
  }
  const index = join(workspace, ".code-index");
  const parts = () => readdirSync(index).filter((name) => name !== ".gitignore");
  return { workspace, index, parts, run, search };
}

test("the example of a folder with no code is true, and needs no model", async () => {
  const example = packTool("code", "codeSearch").examples.find(({ given }) => !given.llm);
  await expectTrueOnDisk(toolbox, "codeSearch", example);
});

test("leaves alone the index's .gitignore once it is there", async () => {
  const { search, index, parts } = project({ ...SHOP, ".code-index/.gitignore": "# Shared\n" });
  await search();
  expect(parts()).not.toEqual([]);
  expect(readFileSync(join(index, ".gitignore"), "utf8")).toBe("# Shared\n");
});

test("finds code by meaning, with its lines", async () => {
  const { search, index } = project();
  expect((await search({ limit: 1 })).matches).toEqual([
    {
      path: "src/возврат денег.ts",
      startLine: 1,
      endLine: 3,
      score: expect.any(Number),
      text: "function reimburse(order) {\n  pay(order);\n}",
    },
  ]);
  expect(await search({ query: "password" })).toMatchObject({ best: "src/login.py", sent: [] });
  expect(readFileSync(join(index, ".gitignore"), "utf8")).toBe("*\n");
});

test("gives the right passage of a long file", async () => {
  const filler = `function other() {\n${"  step();\n".repeat(60)}}\n\n`;
  const { search } = project({ "a.js": `${filler.repeat(3)}function reimburse() {}\n` });
  expect((await search()).matches[0]).toMatchObject({ startLine: 190, endLine: 190 });
});

test("embeds only what changed, and forgets what was deleted", async () => {
  const { workspace, search, index, parts } = project();
  await search();
  plant(workspace, { ...SHOP, "docs/cart.md": "Reimburse.\n" });
  rmSync(join(workspace, "src/login.py"));
  const { sent, best, matches } = await search();
  expect([sent, best, matches.length]).toEqual([["docs/cart.md"], "docs/cart.md", 2]);
  const stored = parts().map((name) => readFileSync(join(index, name), "utf8"));
  expect(stored.join("")).not.toContain("login.py");
});

test("keeps to a path, and keeps the rest of the index", async () => {
  const { search, run } = project();
  expect(await search({ path: "./docs/" })).toMatchObject({ sent: ["docs/cart.md"] });
  expect((await search()).sent).toEqual(ALL.slice(1));
  expect((await search({ path: "src/login.py" })).matches).toHaveLength(1);
  expect((await search()).sent).toEqual([]);
  expect((await run({ path: "nowhere" })).result.error.message).toContain("nowhere");
});

test("sends no ignored, secret, binary or huge file", async () => {
  const { search } = project({
    ...SHOP,
    ".gitignore": "build\n",
    "build/a.js": "x",
    "node_modules/a/a.js": "x",
    ".env.js": "x",
    "key.pem": "x",
    "video.ts": "G\0\0",
    "dump.sql": "x\n".repeat(2e5),
    "empty.py": "",
  });
  expect((await search()).sent).toEqual(ALL);
});

test.each(["other-256", "small-64"])("starts again for the model %s", async (embedModel) => {
  const { search } = project();
  await search();
  expect(await search({}, { embedModel })).toMatchObject({ sent: ALL, best: ALL[2] });
  expect((await search({}, { embedModel })).sent).toEqual([]);
});

test.each([
  ["cut short", (text) => text.slice(0, 100)],
  ["altered", (text) => text.replaceAll('"startLine":1', '"startLine":7')],
  ["not text", () => Buffer.from([0xff, 0])],
])("rebuilds an index that is %s", async (_, damage) => {
  const { search, index, parts } = project();
  const before = await search();
  for (const name of parts())
    plant(index, { [name]: damage(readFileSync(join(index, name), "utf8")) });
  expect(await search()).toEqual(before);
  expect((await search()).sent).toEqual([]);
});

test.each([
  ["writing is refused", {}, { onInterrupt: readOnly }],
  ["a file has its name", { ".code-index": "mine" }, {}],
])("answers without an index when %s", async (_, tree, options) => {
  expect(await project({ ...SHOP, ...tree }).search({}, options)).toMatchObject({
    best: ALL[2],
    notes: [expect.stringContaining("not saved")],
  });
});

test("answers from what it has when its time for indexing is up", async () => {
  const { workspace, search } = project();
  await search();
  plant(workspace, { "docs/cart.md": "Changed.\n" });
  const { notes, matches, sent } = await search({ indexSeconds: 0 });
  expect([notes, matches.length, sent]).toEqual([[expect.stringContaining("yet: 1.")], 2, []]);
});

test("indexes 2,000 files, and keeps its progress when the money runs out", async () => {
  const files = Array.from({ length: 2000 }, (_, n) => [`lib/${n}.js`, "step();\n".repeat(20)]);
  const { run, search } = project({ ...SHOP, ...Object.fromEntries(files) });
  const request = { indexSeconds: 1500 };
  errorOf((await run(request, { maxCost: 0.05 })).result, "cost_limit");
  const { sent, best, notes } = await search(request);
  expect([best, notes]).toEqual([ALL[2], undefined]);
  expect(sent.length).toBeGreaterThan(0);
  expect(sent.length).toBeLessThan(1900);
});

test("says how to name an embedding model", async () => {
  const { result } = await project().run({}, { embedModel: undefined });
  expect(result.error.message).toContain("TOOLKILN_EMBED_MODEL");
});
