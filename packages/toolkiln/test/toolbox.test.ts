import { expect, test } from "vitest";
import { workerPids } from "#sandbox";
import { approve, reject } from "#toolkiln";
import { errorOf, okValue, save, testToolbox } from "../../../test/support/toolbox.js";

const SLOW = `export type Request = {};
export const run = () => new Promise<string>((done) => setTimeout(() => done("done"), 200));`;

test("a call's handlers are asked before its toolbox's, and any rejection wins", async () => {
  const asked = [];
  const handler = (who, decision) => (interrupt) => {
    asked.push([who, interrupt.effect]);
    return decision;
  };
  const box = testToolbox({ onInterrupt: handler("toolbox", reject("no")) });
  errorOf(await box.listTools({ onInterrupt: handler("call", approve()) }), "rejected");
  expect(asked).toEqual([
    ["call", "std::toolbox::scan"],
    ["toolbox", "std::toolbox::scan"],
  ]);
});

test("both listeners hear, though one throws", async () => {
  const heard = [];
  const box = testToolbox({ onEvent: (event) => heard.push(event.step) });
  const onEvent = () => {
    throw new Error("deaf");
  };
  await save(box, "slow", SLOW, { onEvent });
  expect(heard).toEqual(["check", "save"]);
});

test("either signal aborts a call", async () => {
  const closing = new AbortController();
  const box = testToolbox({ signal: closing.signal });
  await save(box, "slow", SLOW);
  errorOf(await box.runTool("slow", {}, { signal: AbortSignal.abort() }), "aborted");
  const run = box.runTool("slow", {}, { signal: new AbortController().signal });
  closing.abort();
  errorOf(await run, "aborted");
});

test("wrong options are a result, not an exception", async () => {
  errorOf(await testToolbox({ trust: "yes" }).listTools({}), "invalid_argument");
  errorOf(await testToolbox().listTools("all"), "invalid_argument");
});

test("close() waits for runs in flight, then lets the workers go", async () => {
  const box = testToolbox();
  await save(box, "slow", SLOW);
  const run = box.runTool("slow");
  await box.close();
  expect(okValue(await Promise.race([run, "still running"]))).toBe("done");
  expect(workerPids()).toEqual([]);
  expect(errorOf(await box.runTool("slow"), "aborted").message).toContain("closed");
});
