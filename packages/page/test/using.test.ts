import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scriptedModel } from "#toolkiln";
import { cases, code, sourceOf } from "../../../test/support/design.js";
import { okValue } from "../../../test/support/toolbox.js";
import { NOTE, YES } from "../../web/test/support.js";
import { useBrowser } from "./browser.js";

const workbench = useBrowser();

const ECHO = `export type Request = {
  text: string;
  urgent: boolean;
  size: "small" | "large";
  lines: { sku: string; count: number }[];
  pay: { card: string } | { iban: string };
  /** @default 3 */
  tries?: number;
  note?: string;
};
export function run(request: Request) { console.log("echoing"); return [request]; }`;

test("a form made from the schema sends what was typed and no more, and JSON is the way out", async () => {
  const { box, add, open } = await workbench();
  await add("echo", ECHO);
  const { page, click, fill, sees, isAccessible } = await open("/tools/echo");
  await click("Run");
  await sees("request.text is missing");
  await fill("text", "two\nlines");
  await page.getByRole("combobox", { name: "size" }).selectOption("large");
  await click("Add");
  await fill("sku", "A-1");
  await fill("count", "2.5");
  await page.getByLabel("Kind of pay").selectOption("iban");
  await fill("iban", "DE1");
  await click("Run");
  await page.getByRole("cell", { name: "large" }).waitFor();
  await sees("echoing");
  await isAccessible();
  const typed = {
    text: "two\nlines",
    urgent: false,
    size: "large",
    lines: [{ sku: "A-1", count: 2.5 }],
    pay: { iban: "DE1" },
  };
  expect(okValue(await box.listRuns())[0].request).toEqual(typed);

  await page.getByRole("group", { name: "Request as" }).getByText("JSON").click();
  await fill("Request, as JSON", '{"tries": 1234567890123456789}');
  await click("Run");
  await sees("would be rounded");
  await fill("Request, as JSON", JSON.stringify({ ...typed, note: "by hand" }));
  await click("Form");
  expect(await page.getByLabel("note").inputValue()).toBe("by hand");
});

test("a form can say null, either side of a union, and that an optional part is left out", async () => {
  const { box, add, open } = await workbench();
  await add(
    "echo",
    `export type Request = {
    id: string | number;
    owner: string | null;
    shape: { kind: "circle"; r: number } | { kind: "dot" };
    place?: { x: number };
    extra?: unknown;
  };
  export const run = (_: Request) => 1;`,
  );
  const { page, click, fill, follow, sees, isAccessible } = await open("/tools/echo");
  await sees("Give this field in the JSON view");
  await page.getByLabel("Kind of id").selectOption("number");
  await page.getByRole("spinbutton").first().fill("7");
  await page.getByLabel("Kind of owner").selectOption("null");
  await page.getByLabel("Kind of shape").selectOption("dot");
  await click("Include");
  await fill("x", "1");
  await isAccessible();
  await click("Leave out");
  await click("Run");
  await sees("It succeeded");
  expect(okValue(await box.listRuns())[0].request).toEqual({
    id: 7,
    owner: null,
    shape: { kind: "dot" },
  });

  await follow("Open the run");
  await page.goBack();
  expect(await page.getByRole("spinbutton").first().inputValue()).toBe("7");
});

test("a tool is tested, edited, revised, rolled back, approved, removed and brought back", async () => {
  const model = scriptedModel({ author: code("n + n"), tester: cases([1, 2]) });
  const { box, add, open } = await workbench({ model });
  await add("double", sourceOf("n * 2"), { examples: [{ request: { n: 1 }, expected: 2 }] });
  const { page, click, fill, follow, sees, write, isAccessible } = await open("/tools/double/call");
  const accepted = async (version) => {
    await click("Accept");
    await sees(`Version ${version}`);
  };
  await sees(`toolkiln run double '{"n":1}'`);
  await isAccessible();
  await follow("Cases");
  await click("Run the cases");
  await sees("1 passed");

  await follow("Edit");
  await write(sourceOf("2 * n"));
  await click("Send to review");
  await accepted(2);
  await click("Revise");
  await fill("What should change?", "Add instead.");
  await click("Have the model revise it");
  await accepted(3);
  await follow("Versions");
  await page.locator(".cm-deletedChunk", { hasText: "2 * n" }).waitFor();
  await isAccessible();
  await click("Roll back to 1…");
  await sees("This is a rollback");
  await accepted(4);

  appendFileSync(join(box.dir, "double/impl.ts"), "// Edited.\n");
  await follow("Tools");
  await page.getByRole("link", { name: "double Broken" }).click();
  await click("Review it for approval");
  await accepted(5);
  await click("Remove");
  await click("Remove double");
  await sees("This toolbox is empty");

  await follow("Runs");
  await follow("Audit list");
  await page.getByRole("row", { name: "double v5 remove ada" }).waitFor();
  await isAccessible();
  await follow("double");
  await click("Roll back to 5…");
  await accepted(6);
});

test("runs are charted and filtered, and one with a nested call is replayed and kept; another is cancelled", async () => {
  const { box, add, open } = await workbench();
  await add("note", NOTE);
  await add(
    "outer",
    `import { call } from "std:tools";
    export const permissions = { tools: ["note"] };
    export const run = () => call("note", { text: "abc" });`,
  );
  await box.runTool("outer", {}, YES);
  await box.runTool("note", {});
  const { runId } = await box.runTool("note", { text: "later" }, { durable: true });
  const { page, click, fill, follow, sees, isAccessible } = await open("/runs");
  await page.getByRole("figure", { name: "Runs 4" }).waitFor();
  await page.getByRole("figure", { name: "Failures 1" }).waitFor();
  await isAccessible();

  await page.getByLabel("Status").selectOption("Paused");
  await page.getByText("failed: invalid_request").waitFor({ state: "detached" });
  await follow("note");
  await click("Cancel the run");
  await click("Yes, cancel it");
  await sees("cancelled");
  expect(okValue(await box.getRun(runId)).status).toBe("cancelled");
  await page.getByRole("button", { name: "Allow" }).waitFor({ state: "detached" });

  await follow("Runs");
  await fill("Tool’s name", "outer");
  await follow("outer");
  await page.getByRole("row", { name: "Run of note succeeded" }).waitFor();
  await sees("writeFile notes/a.txt");
  await click("Replay");
  await sees("It succeeded");
  await click("Keep as a case");
  await sees("It is kept.");
  await isAccessible();
  expect(okValue(await box.testTool("outer")).passed).toBe(1);
});
