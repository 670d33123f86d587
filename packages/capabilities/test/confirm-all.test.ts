import { expect, test } from "vitest";
import { addedPermissions, describePermissions } from "#capabilities";
import { approve } from "#core";
import { errorOf, okValue, save, testToolbox } from "../../../test/support/toolbox.js";
import { failureOf, redirectTo, serve, startRun } from "./host.js";

test("confirmAll asks about writes, and each hop that is not a GET or HEAD", async () => {
  const last = await serve();
  const middle = await serve(redirectTo(last.url, 303));
  const first = await serve(redirectTo(middle.url, 307));
  const permissions = { net: ["127.0.0.1"], write: ["."], confirmAll: true };

  const unanswered = startRun(permissions);
  const { message } = await failureOf(unanswered.fetch(first.url, { method: "post" }));
  expect(message).toContain("other than GET and HEAD needs approval");
  expect(first.requests).toEqual([]);
  expect((await failureOf(unanswered.perform("fs.mkdir", { dir: "a" }))).code).toBe("denied");
  await unanswered.fetch(last.url, { method: "HEAD" });

  const approved = startRun(permissions, { handler: () => approve() });
  await approved.fetch(first.url, { method: "POST", body: "x" });
  expect(approved.interrupts.map(({ fallback }) => fallback)).toEqual(["deny", "deny", "proceed"]);
});

test("it asks about an external tool that can change things, and `allow` can demand it", async () => {
  const tool = { description: "Does it.", requestSchema: { type: "object" }, run: () => "done" };
  const box = testToolbox({ external: { charge: tool, look: { ...tool, readOnly: true } } });
  const source = (more) => `import { call } from "std:tools";
    export type Request = { charge: boolean };
    export const permissions = { tools: ["charge", "look"], ${more} };
    export const run = ({ charge }: Request) => (charge ? call("charge", {}) : call("look", {}));`;
  await save(box, "careful", source("confirmAll: true"));
  await save(box, "hasty", source("confirm: true"));

  const allow = { tools: ["charge", "look"], confirmAll: true };
  const run = (name, charge, options) => box.runTool(name, { charge }, options);
  expect(okValue(await run("careful", false, { allow }))).toBe("done");
  errorOf(await run("careful", true), "denied");
  expect(okValue(await run("careful", true, { onInterrupt: () => approve() }))).toBe("done");
  expect(okValue(await run("hasty", true))).toBe("done");
  expect(errorOf(await run("hasty", true, { allow }), "denied").message).toContain(
    '{"confirmAll":false}',
  );
});

test("dropping it is an added permission, in words", () => {
  const plain = { net: ["x.test"], write: ["out"] };
  const careful = { ...plain, confirmAll: true };
  expect(addedPermissions(careful, { ...plain, confirm: true })).toEqual({});
  expect(addedPermissions({ ...plain, confirm: true }, careful)).toEqual({ confirmAll: false });

  const lines = describePermissions(plain, addedPermissions(plain, careful));
  expect(lines.filter(({ added }) => added).map(({ text }) => text)).toEqual([
    "Write or run a program without asking first",
    "Send a request other than GET or HEAD without asking first",
  ]);
  expect(describePermissions(careful).at(-1).text).toMatch(/GET or HEAD only after asking/);
});
