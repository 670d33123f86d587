import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import MiniSearch from "minisearch";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { rankTools } from "../src/search/rank.js";

const tool = (name, description, requestSchema = {}) => ({ name, description, requestSchema });

const TOOLS = [
  tool("parseHTMLTable", "Rows from markup."),
  tool("list_open_issues", "What is still to do in a repository."),
  tool("weather", "The forecast for a city."),
  tool("weatherHistory", "Past weather: weather records and weather trends."),
  tool("now", "The time."),
  tool("clips", "Finds videos on YouTube."),
  tool("ship", "Sends a parcel.", {
    anyOf: [{ properties: { to: { items: { properties: { postalCode: { type: "string" } } } } } }],
  }),
  tool("fr", "Résumé d'un café à Łódź, Straße"),
  tool("zh", "把人民币换算成美元的汇率工具，猫也能用"),
  tool("ja", "東京の天気予報を調べるプログラム"),
  tool("ko", "주식의 가격을 알려줍니다"),
  tool("th", "แปลภาษาไทยเป็นภาษาอังกฤษ"),
  tool("ru", "Переводит ёмкость в литры"),
  tool("ar", "تَرْجَمَة النصوص"),
  tool("hi", "किताब खोजें"),
];

async function names(query, tools = TOOLS, options = {}) {
  const found = await rankTools(tools, query, { limit: 5, onNote: expect.unreachable, ...options });
  return found.map(({ name }) => name);
}

describe("by words", () => {
  test.each([
    ["html table", "parseHTMLTable"],
    ["an issue that is open", "list_open_issues"],
    ["forecasting", "weather"],
    ["weather", "weather"],
    ["Weather History", "weatherHistory"],
    ["now", "now"],
    ["youtube", "clips"],
    ["postal code", "ship"],
    ["forcast", "weather"],
    ["repostiory", "list_open_issues"],
    ["repo", "list_open_issues"],
    ["resume", "fr"],
    ["cafe\u0301", "fr"],
    ["lodz", "fr"],
    ["STRASSE", "fr"],
    ["ｐａｒｃｅｌ", "ship"],
    ["美元汇率", "zh"],
    ["猫", "zh"],
    ["明日の天気", "ja"],
    ["ﾌﾟﾛｸﾞﾗﾑ", "ja"],
    ["주식 가격", "ko"],
    ["แปลเป็นอังกฤษ", "th"],
    ["ЕМКОСТЬ", "ru"],
    ["ترجمة", "ar"],
    ["किताब", "hi"],
  ])("%s finds %s first", async (query, name) => {
    expect((await names(query))[0]).toBe(name);
  });

  test.each(["", " ?! ", "zeppelin", "string", "constructor __proto__", "x".repeat(5000)])(
    "query %# finds nothing",
    async (query) => expect(await names(query)).toEqual([]),
  );

  test("refuses a query past the stated length", async () => {
    await expect(names("a ".repeat(5001))).rejects.toMatchObject({ code: "too_large" });
  });

  test("keeps to the limit", async () => {
    expect(await names("weather", TOOLS, { limit: 1 })).toEqual(["weather"]);
  });

  test("indexes 5,000 tools once, and again when one changes", async () => {
    const indexing = vi.spyOn(MiniSearch.prototype, "add");
    onTestFinished(() => indexing.mockRestore());
    const many = Array.from({ length: 5000 }, (_, i) => tool(`t${i}`, `Reads gauge ${i}.`));
    expect((await names("gauge 4321", many))[0]).toBe("t4321");
    expect((await names("gauge 7", structuredClone(many)))[0]).toBe("t7");
    expect(indexing).toHaveBeenCalledTimes(many.length);
    expect(await names("kettle", many.with(9, tool("t9", "Boils a kettle.")))).toEqual(["t9"]);
  });
});

describe("by meaning", () => {
  const TOPICS = [/forecast|umbrella/, /parcel|courier/, /./];

  function setUp() {
    const cacheDir = mkdtempSync(join(tmpdir(), "toolkiln-vectors-"));
    onTestFinished(() => rmSync(cacheDir, { recursive: true }));
    const embedded: string[] = [];
    const embed = async ({ texts }) => {
      embedded.push(...texts);
      return { vectors: texts.map((text) => TOPICS.map((topic) => Number(topic.test(text)))) };
    };
    const search = (query, tools = TOOLS, changes = {}, options = {}) => {
      embedded.length = 0;
      const embedding = { model: { name: "topics", embed }, cacheDir, ...changes };
      return names(query, tools, { embedding, ...options });
    };
    return { cacheDir, embed, embedded, search };
  }

  test("finds a tool that shares no word with the query, and an exact name first", async () => {
    const { search } = setUp();
    expect((await search("umbrella"))[0]).toBe("weather");
    expect((await search("now"))[0]).toBe("now");
  });

  test("embeds only what changed, for each model", async () => {
    const { search, embed, embedded } = setUp();
    await search("courier");
    await search("courier", [...TOOLS, tool("added", "New.")]);
    expect(embedded).toEqual(["courier", "added: New."]);
    await search("courier", TOOLS, { model: { name: "other", embed } });
    expect(embedded).toHaveLength(TOOLS.length + 1);
  });

  test.each(["", "junk", "twelve bytes"])("embeds again over a cache of %j", async (junk) => {
    const { search, cacheDir, embedded } = setUp();
    await search("courier");
    for (const file of readdirSync(cacheDir)) writeFileSync(join(cacheDir, file), junk);
    expect((await search("courier", TOOLS.slice(1)))[0]).toBe("ship");
    expect(embedded).toHaveLength(TOOLS.length);
  });

  test("works where no cache can be written", async () => {
    const { search, cacheDir } = setUp();
    writeFileSync(join(cacheDir, "file"), "");
    const found = await search("courier", TOOLS, { cacheDir: join(cacheDir, "file", "below") });
    expect(found[0]).toBe("ship");
  });

  test.each([
    ["fails", () => Promise.reject(new Error("503"))],
    ["returns too few", async () => ({ vectors: [] })],
    ["returns NaN", async ({ texts }) => ({ vectors: texts.map(() => [Number.NaN]) })],
    ["changes size", async ({ texts }) => ({ vectors: texts.map(() => texts.map(() => 1)) })],
  ])("falls back to words, with one note, when the model %s", async (_, embed) => {
    const onNote = vi.fn();
    const found = await setUp().search(
      "parcel",
      TOOLS,
      { model: { name: "m", embed } },
      { onNote },
    );
    expect(found).toEqual(["ship"]);
    expect(onNote.mock.calls).toEqual([[expect.stringMatching(/words alone.*model m failed/)]]);
  });

  test("an abort ends the search, even if the model ignores it", async () => {
    const model = { name: "stuck", embed: () => new Promise(() => {}) };
    const search = setUp().search("parcel", TOOLS, { model, signal: AbortSignal.timeout(1) });
    await expect(search).rejects.toMatchObject({ code: "aborted" });
  });
});
