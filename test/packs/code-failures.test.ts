import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { temporaryToolbox } from "#toolkiln";
import { installTool } from "../support/packs.js";
import { okValue } from "../support/toolbox.js";

const toolbox = temporaryToolbox();
beforeAll(() => installTool(toolbox, "code", "parseTestFailures"));
afterAll(() => toolbox.close());

const captured = (name) =>
  readFileSync(join(import.meta.dirname, "../fixtures/test-runners", `${name}.txt`), "utf8");
const parse = async (output, limit = 100) =>
  okValue(await toolbox.runTool("parseTestFailures", { output, limit }));
const failuresIn = async (name) => (await parse(captured(name))).failures;

/** One line a failure: its test, its place, where it arose, and how its message starts. */
const outline = ({ test, file, line, origin, message }) =>
  `${test} @ ${file}:${line}${origin ? ` < ${origin}` : ""} | ${message.split("\n")[0].slice(0, 30)}`.trim();

const CART = "src/my cart.test.js";
const CHAINED =
  "test_chained_with_a_name_that_is_so_long_that_it_fills_the_whole_of_the_heading_line";
const EXPECTED = {
  vitest: [
    "null @ src/import.test.js:1 | Error: Cannot find module './m",
    "null @ src/syntax.test.js:2 | RolldownError: Parse failure:",
    `cart > adds up @ ${CART}:4 | AssertionError: expected 2 to`,
    `cart > пустая > takes null @ ${CART}:8 < src/cart.js:1 | TypeError: Cannot read propert`,
    `compares objects @ ${CART}:14 | AssertionError: expected { a:`,
    `is zero: 1 @ ${CART}:17 < src/cart.js:1 | TypeError: Cannot read propert`,
    `is zero: 2 @ ${CART}:17 < src/cart.js:1 | TypeError: Cannot read propert`,
    `hangs @ ${CART}:19 | Error: Test timed out in 20ms.`,
    "null @ src/stray.test.js:2 | Error: stray",
  ],
  jest: [
    `cart > adds up @ ${CART}:4 | expect(received).toBe(expected`,
    `cart > пустая > takes null @ ${CART}:8 < src/cart.js:1 | TypeError: Cannot read propert`,
    `compares objects @ ${CART}:14 | expect(received).toEqual(expec`,
    `is zero: 1 @ ${CART}:17 < src/cart.js:1 | TypeError: Cannot read propert`,
    `is zero: 2 @ ${CART}:17 < src/cart.js:1 | TypeError: Cannot read propert`,
    `hangs @ ${CART}:19 | thrown: "Exceeded timeout of 2`,
    "null @ src/syntax.test.js:2 | SyntaxError: /home/ana/shop/sr",
    "null @ src/import.test.js:1 | Cannot find module './missing'",
  ],
  pytest: [
    "null @ tests/test_import.py:1 | ModuleNotFoundError: No module",
    'null @ tests/test_syntax.py:1 | File "/home/ana/shop/tests/tes',
    "test_saves @ tests/test_cart.py:18 | RuntimeError: нет базы",
    "test_adds_up @ tests/test_cart.py:6 | AssertionError: assert 2 == 3",
    "TestEmpty::test_none @ tests/test_cart.py:10 < cart.py:2 | TypeError: 'NoneType' object i",
    "test_names[a - b.c] @ tests/test_cart.py:14 | AssertionError: assert 'a - b.",
    `${CHAINED} @ tests/test_cart.py:27 | ValueError: no a`,
  ],
  go: [
    "null @ setup/setup_test.go:3 | expected ')', found '{'",
    "null @ broken/broken.go:4 | undefined: missing",
    "TestTotal @ cart_test.go:6 | got 2,",
    "TestTable/no_items @ cart_test.go:14 | bad no items",
    "TestTable/пусто @ cart_test.go:14 | bad пусто",
    "TestSilent @ null:null |",
    "TestFirst/empty @ /home/ana/shop/crash/crash_test.go:7 < /home/ana/shop/crash/crash.go:4 | panic: runtime error: index ou",
    "TestSlow @ /home/ana/shop/slow/slow_test.go:9 | panic: test timed out after 3s",
  ],
};

test.each("vitest vitest-colour jest jest-colour pytest pytest-colour go go-verbose".split(" "))(
  "reads %s, with LF or CRLF",
  async (name) => {
    const [runner] = name.split("-");
    const failures = await failuresIn(name);
    expect(failures.map(outline).sort()).toEqual(EXPECTED[runner].toSorted());
    expect(new Set(failures.map((failure) => failure.runner))).toEqual(new Set([runner]));
    const saved = `\uFEFF${captured(name).replaceAll("\n", "\r\n")}`;
    expect((await parse(saved)).failures).toEqual(failures);
  },
);

test.each([
  ["vitest", "cart > adds up", /equality\n\n- Expected\n\+ Received\n\n- 3\n\+ 2$/],
  ["jest", "cart > adds up", /equality\n\nExpected: 3\nReceived: 2$/],
  ["pytest", "test_adds_up", /== 3\n \+ {2}where 2 = total\(\[\{'price': 2\}\]\)$/],
  ["go", "TestTotal", /^got 2,\nwant 3$/],
])("gives all of a %s message, without code or captured output", async (name, wanted, message) => {
  expect((await failuresIn(name)).find(({ test }) => test === wanted).message).toMatch(message);
});

test("names Go's packages", async () => {
  const packages = (await failuresIn("go")).map((failure) => failure.package.split("/").at(-1));
  expect(packages.join(" ")).toBe("setup broken cart cart cart cart crash slow");
});

test("reads pytest's summary when there are no tracebacks", async () => {
  const failures = (await failuresIn("pytest-summary")).map(outline);
  expect(failures).toHaveLength(7);
  expect(failures).toContain(
    "test_names[a - b.c] @ tests/test_cart.py:null | AssertionError: assert 'a - ..",
  );
});

test("reads several runners in one log, and gives a repeated failure once", async () => {
  const log = ["vitest", "jest", "jest", "pytest", "go"].map(captured).join("");
  const result = await parse(log, 3);
  expect(result).toMatchObject({ total: 32, note: expect.stringContaining("limit") });
  expect(result.failures).toHaveLength(3);
});

test("does not take unknown output for a pass", async () => {
  for (const output of ["", "sh: jest: not found", "ok  \texample.com/shop\t0.01s\n"]) {
    expect(await parse(output)).toMatchObject({ total: 0, note: expect.stringContaining("exit") });
  }
});

test("cuts a huge message", async () => {
  const output = `--- FAIL: TestBig (0s)\n    a_test.go:1: ${"😀".repeat(1e6)}\n${"        x\n".repeat(2e5)}`;
  const [{ message }] = (await parse(output)).failures;
  expect([message.length, message.endsWith("…[cut]")]).toEqual([606, true]);
});
