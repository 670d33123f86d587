import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { served } from "../../web/test/support.js";

const FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"];

function findChromium() {
  const found = process.env.PATH.split(delimiter)
    .flatMap((dir) =>
      ["chromium", "chromium-browser", "google-chrome"].map((name) => join(dir, name)),
    )
    .find((path) => existsSync(path));
  if (!found) throw new Error("These tests need Chromium on the PATH.");
  return found;
}

/** Starts Chromium for a file. Gives a function that serves a new toolbox, and opens a tab on it. */
export function useBrowser() {
  let browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: findChromium(), args: FLAGS });
  });
  afterAll(() => browser?.close());

  return async (options = {}) => {
    const server = await served(options);
    const open = async (path, as = "reviewer") =>
      tab(browser, `${server.url}${path}${as && `#token=${as}`}`);
    return { ...server, open };
  };
}

async function tab(browser, address) {
  const context = await browser.newContext({ viewport: { width: 375, height: 800 } });
  const page = await context.newPage();
  page.setDefaultTimeout(60_000);
  // A breach of the content security policy is one of these.
  const errors = [];
  page.on("pageerror", ({ message }) => errors.push(message));
  page.on("console", (line) => {
    if (line.type() === "error" && !line.text().startsWith("Failed to load"))
      errors.push(line.text());
  });
  onTestFinished(async () => {
    await context.close();
    expect(errors).toEqual([]);
  });
  await page.goto(address);

  const named = (role) => (name) => page.getByRole(role, { name, exact: true });
  return {
    page,
    button: named("button"),
    click: (name) => named("button")(name).click(),
    follow: (name) => page.getByRole("link", { name }).first().click(),
    fill: (label, text) =>
      page
        .getByRole("textbox", { name: label })
        .or(page.getByRole("searchbox", { name: label }))
        .or(page.getByRole("spinbutton", { name: label }))
        .fill(text),
    async write(source) {
      await page.getByRole("textbox", { name: "Source" }).press("Control+a");
      await page.keyboard.press("Delete");
      await page.keyboard.insertText(source);
    },
    sees: (text) => page.getByText(text).filter({ visible: true }).first().waitFor(),
    /** It fits a phone, and axe finds nothing serious, in either scheme. */
    async isAccessible() {
      await page.locator(".loading").first().waitFor({ state: "detached" });
      expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(375);
      await page.evaluate(axe.source);
      for (const colorScheme of ["dark", "light"]) {
        await page.emulateMedia({ colorScheme });
        const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'] })");
        const serious = violations.filter(({ impact }) => /serious|critical/.test(impact));
        expect(
          serious.map(({ id, nodes }) => [id, nodes[0].html, nodes[0].failureSummary]),
        ).toEqual([]);
      }
    },
  };
}
