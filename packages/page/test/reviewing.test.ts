import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scriptedModel } from "#toolkiln";
import { cases, code, sourceOf, TASK } from "../../../test/support/design.js";
import { startService } from "../../../test/support/service.js";
import { okValue } from "../../../test/support/toolbox.js";
import { NOTE } from "../../web/test/support.js";
import { useBrowser } from "./browser.js";

const workbench = useBrowser();
const placeOf = ({ error }) => `/drafts/${error.details.id}`;

test("a draft comes to the inbox live, is tried with a decision on its effect, kept and accepted", async () => {
  const { box, open } = await workbench();
  const { page, click, fill, follow, sees, isAccessible } = await open("/");
  await sees("Nothing is waiting");
  expect(page.url()).not.toContain("token");
  await box.writeTool({ name: "note", purpose: "Takes a note.", source: NOTE });
  await sees("To review");
  expect(await page.title()).toBe("(1) Inbox · Toolkiln");
  await isAccessible();

  await follow("note");
  await sees("Create, change and delete files at or under notes");
  await fill("text", "two\nlines");
  await click("Try it");
  await sees("+lines");
  await isAccessible();
  await click("Allow");
  await sees("It succeeded");
  expect(readFileSync(join(box.workspace, "notes/a.txt"), "utf8")).toBe("two\nlines");
  await click("Keep as a case");
  await sees("1 passed");
  await click("Accept");
  await sees("Version 1");
  expect(okValue(await box.testTool("note")).passed).toBe(1);
});

test("a question is answered, disputes are settled by a click and by typing, and feedback gives a diff", async () => {
  const author = [
    "QUESTION: Twice what?",
    `${code("n * 2")}\nASSUMPTION: Any sign will do.`,
    code("n * 2"),
    code("n + n"),
  ];
  const model = scriptedModel({ author, tester: [cases([1, 3], [2, 5]), cases([3, 6])] });
  const { box, open } = await workbench({ model });
  const { page, click, fill, sees, isAccessible } = await open(placeOf(await box.designTool(TASK)));
  await sees("Twice what?");
  await isAccessible();
  await fill("Your answer", "The number.");
  await click("Answer");

  await sees("Any sign will do.");
  await sees("Accept, with 2 disputes open");
  await isAccessible();
  await page.getByRole("button", { name: "Says the draft" }).first().click();
  await page.getByRole("button", { name: "Neither" }).last().click();
  await fill("The right answer", "four");
  await click("Use this answer");
  await sees("The answer is not valid JSON");
  await fill("The right answer", "4");
  await click("Use this answer");
  await sees("2 passed");

  await click("Give feedback");
  await fill("What should change?", "Add instead.");
  await isAccessible();
  await click("Send to the author");
  await page.locator(".cm-changedLine", { hasText: "n + n" }).waitFor();
  await click("Reject");
  await fill("Reason", "Not needed.");
  await click("Reject the draft");
  await sees("Nothing is waiting");
  expect(okValue(await box.listAudit())[0]).toMatchObject({
    action: "reject",
    by: "ada",
    note: "Not needed.",
  });
});

test("a new version shows what changes, and the second of two reviewers is told", async () => {
  const { box, add, open } = await workbench();
  await add("double", sourceOf("n * 2"), { examples: [{ request: { n: 1 }, expected: 2 }] });
  await box.runTool("double", { n: 21 });
  const source = `${sourceOf("n * 3").replace("  return", '  if (n < 0)\n    throw new Error("no");\n  return')}export const permissions = { net: ["a.example"] };`;
  const examples = [{ request: { n: 2 }, given: {}, expected: 6 }];
  const place = placeOf(await box.writeTool({ name: "double", source, examples, replace: true }));
  const [ada, ben] = [await open(place), await open(place, "ben:reviewer")];
  await ada.page.getByRole("listitem").filter({ hasText: "Connect to a.example new" }).waitFor();
  await ada.sees("Saved cases whose results change");
  await ada.page.getByRole("row", { name: '{"n":21} 42 63' }).waitFor();
  expect(await ada.page.locator(".untested").textContent()).toContain("throw new Error");
  await ada.isAccessible();

  await ben.button("Accept").waitFor();
  await ada.click("Accept");
  await ada.sees("Version 2");
  await ben.click("Accept");
  await ben.sees("double was last saved by ada");
});

test("a paused run shows its body, and each of its pauses takes a decision of its own", async () => {
  const { host, url, seen } = await startService();
  const { box, add, open } = await workbench();
  await add(
    "pay",
    `export const permissions = { net: ["${host}"], confirmAll: true };
    export async function run() { for (const body of ["first sum", "second sum"]) await fetch("${url}", { method: "POST", body }); }`,
  );
  await box.runTool("pay", {}, { durable: true });
  const { button, click, fill, follow, sees, isAccessible } = await open("/");
  await follow("pay");
  await sees("first sum");
  await isAccessible();
  await click("Allow");
  await button("Show it").waitFor();
  expect(await button("Allow").count()).toBe(0);
  await click("Show it");
  await sees("second sum");
  await click("Refuse");
  await fill("Reason", "Too much.");
  await click("Refuse it");
  await sees("failed: denied");
  expect(seen.map(({ body }) => body)).toEqual(["first sum"]);
});

test("a trial's question outlasts its tab, and the second half of a double click answers nothing", async () => {
  const { host, url, seen } = await startService();
  const { box, open } = await workbench();
  const source = `export const permissions = { net: ["${host}"] };
    export async function run() { for (const body of ["first sum", "second sum"]) await fetch("${url}", { method: "POST", body }); }`;
  const tab = await open(placeOf(await box.writeTool({ name: "pay", purpose: "Pays.", source })));
  await tab.click("Try it");
  await tab.sees("first sum");
  await tab.page.close();

  const { button, click, follow, sees } = await open("/");
  await follow("Asks you");
  await click("Allow");
  await sees("second sum");
  await button("Allow").dispatchEvent("click", { detail: 2 });
  await click("Refuse");
  await sees("It failed");
  expect(seen.map(({ body }) => body)).toEqual(["first sum"]);
});

test("a draft that has changed, or been overtaken, says so and is not saved", async () => {
  const { box, add, open } = await workbench();
  const place = placeOf(await box.writeTool({ ...TASK, source: sourceOf("n * 2") }));
  const { button, click, follow, sees } = await open(place);
  await button("Accept").waitFor();
  appendFileSync(join(okValue(await box.listDrafts())[0].dir, "impl.ts"), "// Slipped in.\n");
  await click("Accept");
  await sees("Nothing was saved");
  await add("double", sourceOf("n + n"));
  await follow("Review it again");
  await sees("this cannot be accepted");
  expect(await button("Accept").isDisabled()).toBe(true);
});

test("markup stays text, and unseen characters show, wherever a tool's words are", async () => {
  const text = "<img src=x onerror=alert(1)>\u202e\u001b";
  const { box, open } = await workbench();
  const source = `export type Request = {\n/** ${text} */\nn?: number };\nexport const run = (_: Request) => { console.log("${text}"); return [{ "${text}": "${text}" }]; };`;
  const { page, click, sees } = await open(
    placeOf(await box.writeTool({ name: "odd", purpose: text, source })),
  );
  await page.locator(".cm-content").waitFor();
  await page.getByRole("spinbutton").waitFor();
  await click("Try it");
  await sees("It succeeded");
  const shown = await page.locator("main").textContent();
  expect(shown).not.toMatch(new RegExp(`[${text.slice(-2)}]`));
  for (const place of [".lead", ".rjsf .hint", "th", "td", "pre", ".cm-content"])
    expect(await page.locator(place).first().textContent()).toContain(
      "<img src=x onerror=alert(1)>\\u202e\\u001b",
    );
  expect(await page.locator("main img").count()).toBe(0);
});

test("a browser with no token is asked for one, a viewer is offered no decision, and a lost server is named", async () => {
  const { box, open, close } = await workbench();
  const place = placeOf(
    await box.writeTool({ name: "note", purpose: "Takes a note.", source: NOTE }),
  );
  const { page, button, click, fill, sees, isAccessible } = await open(place, "");
  await sees("Sign in to Toolkiln");
  await isAccessible();
  await fill("Token", "http://127.0.0.1/#token=viewer");
  await click("Sign in");
  await sees("Takes a note.");
  expect(
    await button("Accept")
      .or(button("Try it"))
      .or(page.getByText("New tool").and(page.getByRole("link")))
      .count(),
  ).toBe(0);
  close();
  await sees("The server cannot be reached");
  await sees("Takes a note.");
});
