import { expect, test } from "vitest";
import { MAX } from "#core";
import { toolOf } from "../evals/stress/limits/breach.js";
import { assertRefused, BREACHES, withBreach } from "../evals/stress/limits/limits.js";
import { errorOf, okValue, testToolbox } from "./support/toolbox.js";

test.each(BREACHES)("past the limit on $limit, a call ends as $code", async (breach) => {
  assertRefused(breach, await withBreach(breach, (attempt) => attempt()));
});

test("a source may be as long as the limit, in bytes, and no longer", async () => {
  const box = testToolbox();
  const tool = toolOf("return 1;");
  const source = `${tool.source}\n// é`.padEnd(MAX.sourceBytes - 1, "x");
  errorOf(await box.writeTool({ ...tool, source: `${source}x` }), "too_large");
  okValue(await box.writeTool({ ...tool, source }));
});

test("a request may be as large and as deep as the limits, and no more", async () => {
  const box = testToolbox();
  okValue(await box.writeTool(toolOf("return 1;")));
  const large = (bytes) => "x".repeat(bytes - '{"value":""}'.length);
  const deep = (levels) => JSON.parse("[".repeat(levels - 1) + "]".repeat(levels - 1));
  for (const [make, limit] of [
    [large, MAX.payloadBytes],
    [deep, MAX.nesting],
  ]) {
    errorOf(await box.runTool("probe", { value: make(limit + 1) }), "too_large");
    expect(okValue(await box.runTool("probe", { value: make(limit) }))).toBe(1);
  }
});

test("logs are cut at their limit, and the run goes on", async () => {
  const box = testToolbox();
  const chatter = 'for (let n = 0; n < 1e5; n++) console.log("x".repeat(1e4)); return 1;';
  okValue(await box.writeTool(toolOf(chatter)));
  const { value, logs } = await box.runTool("probe");
  expect([value, logs.at(-1)]).toEqual([1, "[The log was cut at 1 MB.]"]);
  expect(logs.slice(0, -1).join("").length).toBeLessThanOrEqual(MAX.logBytes);
});
