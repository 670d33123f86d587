import { describe, expect, test } from "vitest";
import { toolkiln } from "../support/cli.js";
import { caller, packToolbox } from "../support/packs.js";
import { okValue } from "../support/toolbox.js";

const toolbox = packToolbox("text");

test.each(["calculate", "dateTime", "fixHtml", "switchLayout"])(
  "%s has no effects, and its examples pass",
  async (tool) => {
    expect(okValue(await toolbox.getTool(tool)).module.effects).toEqual([]);
    expect(okValue(await toolbox.testTool(tool)).passed).toBeGreaterThan(1);
  },
);

describe("calculate", () => {
  const { value, fault } = caller(toolbox, "calculate");

  test.each([
    ["1.1 * 1.1 - .21", "1"],
    ["9007199254740993 + 2", "9007199254740995"],
    ["2 ^ 200", String(2n ** 200n)],
    ["2 ** 1000", "1.07150860718626732094842504906e+301"],
    ["25!", "15511210043330985984000000"],
    ["10 - 4 - 3", "3"],
    ["100 / 10 / 5", "2"],
    ["-2 ^ 2", "-4"],
    ["2 ^ 3 ^ 2", "512"],
    ["2 ^ -2 * 4", "1"],
    ["-7 % 3", "-1"],
    ["0 * -1", "0"],
    ["6 × 7 ÷ 2 − 1E1", "11"],
    ["2 / 3", "0.666666666666666666666666666667"],
    ["1 / 3 * 3", "1"],
    ["floor(1 / 3 * 3)", "1"],
    ["1 / 3 * 3 % 1", "0"],
    ["sqrt(2) ^ 2 - 2", "0"],
    ["sin(pi)", "0"],
    ["cos(π / 3) + tan(pi / 4)", "1.5"],
    ["atan(1) * 4", "3.14159265358979323846264338328"],
    ["ln(e ^ 2) + log(1000) + LOG(8, 2)", "8"],
    ["round(1.005, 2)", "1.01"],
    ["round(-2.5) + round(1250, -2)", "1297"],
    ["max(1, min(5, 3), abs(-2)) + ceil(0.1) + cbrt(-27)", "1"],
  ])("%s is %s", async (expression, answer) => {
    expect(await value({ expression })).toBe(answer);
  });

  test.each([
    ["", "At the end: expected a number"],
    ["2 + * 3", 'At position 5 ("*"): expected a number'],
    ["(1 + 2", 'At the end: expected an operator or ")"'],
    ["1,000 + 1", 'At position 2 (","): expected an operator'],
    ["2pi", "Write * to multiply"],
    ["1 / (2 - 2)", 'At position 3 ("/"): this divides by zero'],
    ["1 + sqrt(-1)", 'At position 5 ("sqrt"): the value is undefined'],
    ["sqrt(1, 2)", "too many arguments"],
    ["constructor(1)", "unknown name. Use pi, e, sqrt"],
    ["9 ^ 9 ^ 9 ^ 9", "too large"],
    ["sin(1e999999)", "too large"],
    ["1e9!", "0 to 10000"],
    ["7 ^ 1000 % 13", "too many digits"],
    ["tan(pi / 2)", "undefined"],
    ["1e250 + 1 - 1e250", "more than 200 digits"],
  ])("%j is refused: %s", async (expression, message) => {
    expect(await fault({ expression })).toContain(message);
  });

  test("takes the deepest brackets that fit", async () => {
    expect(await value({ expression: `${"(".repeat(999)}1${")".repeat(999)}` })).toBe("1");
  });
});

describe("dateTime", () => {
  const { value, fault } = caller(toolbox, "dateTime");
  const timeZone = "America/New_York";

  test("gives now, in this computer's zone", async () => {
    const before = Math.floor(Date.now() / 1000);
    const { json } = await toolkiln(toolbox, ["run", "dateTime", "{}"], {
      env: { TZ: "Asia/Tokyo" },
    });
    expect(json).toMatchObject({ timeZone: "Asia/Tokyo", unix: Date.parse(json.dateTime) / 1000 });
    expect(json.unix).toBeGreaterThanOrEqual(before);
    expect(json.unix).toBeLessThanOrEqual(Date.now() / 1000);
  });

  test.each([
    [{ from: "2025-03-31", months: -1 }, "2025-02-28T00:00:00-05:00"],
    [{ from: "2024-02-29", years: 1 }, "2025-02-28T00:00:00-05:00"],
    [{ from: "2024-02-29", years: 1, months: 1 }, "2025-03-29T00:00:00-04:00"],
    [{ from: "2025-01-01", months: 1, weeks: 1, days: -8 }, "2025-01-31T00:00:00-05:00"],
    [{ from: "2025-03-08 12:00", days: 1 }, "2025-03-09T12:00:00-04:00"],
    [{ from: "2025-03-08T12:00", hours: 24 }, "2025-03-09T13:00:00-04:00"],
    [{ from: "2025-03-08T02:30", days: 1 }, "2025-03-09T03:30:00-04:00"],
    [{ from: "2025-11-02T01:30" }, "2025-11-02T01:30:00-04:00"],
    [{ from: "2025-11-02T01:30-05:00", seconds: 1 }, "2025-11-02T01:30:01-05:00"],
    [{ from: "2025-07-01T09:00[Asia/Tokyo]" }, "2025-06-30T20:00:00-04:00"],
    [{ from: "2025-07-01", hours: 1.5, minutes: -15 }, "2025-07-01T01:15:00-04:00"],
  ])("in New York, %j is %s", async (request, dateTime) => {
    expect(await value({ ...request, timeZone })).toMatchObject({ dateTime, timeZone });
  });

  test("keeps the offset that it was given", async () => {
    expect(await value({ from: "2025-06-01T23:00+05:30" })).toEqual({
      dateTime: "2025-06-01T23:00:00+05:30",
      timeZone: "+05:30",
      weekday: "Sunday",
      unix: Date.parse("2025-06-01T17:30Z") / 1000,
    });
  });

  test.each([
    [{ from: "2025-02-30" }, "not a real date"],
    [{ from: "03/04/2025" }, "Write it as 2025-03-09"],
    [{ timeZone: "Paris" }, "such as Europe/Paris"],
    [{ years: 1e9 }, "out of range"],
  ])("refuses %j", async (request, message) => {
    expect(await fault(request)).toContain(message);
  });
});

describe("fixHtml", () => {
  const { value } = caller(toolbox, "fixHtml");

  test.each([
    ["<b>one<i>two</b>three</i>", "<b>one<i>two</i></b><i>three</i>"],
    ["\uFEFF<div class=a>Привет<br></span>", '<div class="a">Привет<br></div>'],
    ["<tr><td>1<td>2", "<tr><td>1</td><td>2</td></tr>"],
    ["1 < 2 & <script>a<b</script>", "1 &lt; 2 &amp; <script>a<b</script>"],
    ["<!-- <body> --><header>Hi", "<!-- <body> --><header>Hi</header>"],
    [
      "<!doctype html><title>T</title><body id=b><p>Hi",
      '<!DOCTYPE html><html><head><title>T</title></head><body id="b"><p>Hi</p></body></html>',
    ],
  ])("repairs %j, and then leaves it alone", async (broken, html) => {
    expect(await value({ html: broken })).toEqual({ html });
    expect(await value({ html })).toEqual({ html });
  });

  test("says when it drops half of a tag", async () => {
    expect(await value({ html: '<p>See <a href="htt' })).toEqual({
      html: "<p>See </p>",
      note: expect.stringContaining("dropped"),
    });
  });
});

describe("switchLayout", () => {
  const { value } = caller(toolbox, "switchLayout");

  test.each([
    [
      { text: "C]tim ;t to` 'nb[ vzurb[ ,ekjr? lf dsgtq xf./" },
      "Съешь же ещё этих мягких булок, да выпей чаю.",
    ],
    [{ text: 'ьу"учфьздуюсщь 42 🙂\r\n' }, "me@example.com 42 🙂\r\n"],
    [{ text: "йгшсл".normalize("NFD") }, "quick"],
    [{ text: "hello цщкдв, friend", to: "english" }, "hello world? friend"],
    [{ text: "" }, ""],
  ])("switches %j", async (request, text) => {
    expect(await value(request)).toBe(text);
  });

  test("every key switches back", async () => {
    const text = String.fromCharCode(...Array.from({ length: 95 }, (_, n) => 32 + n));
    const russian = await value({ text, to: "russian" });
    expect(new Set(russian.match(/[а-яё]/gi)).size).toBe(66);
    expect(await value({ text: russian, to: "english" })).toBe(text);
  });
});
