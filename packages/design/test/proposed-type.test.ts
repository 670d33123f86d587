import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { approve, pass } from "#toolkiln";
import { toolkiln } from "../../../test/support/cli.js";
import { cases, code, designServer, TASK } from "../../../test/support/design.js";
import { errorOf, okValue, testToolbox } from "../../../test/support/toolbox.js";
import { workshop } from "./harness.js";

const { request, ...OPEN } = TASK;
const tester = cases([1, 2]);
const BY_VALUE = `type Amount = number;
export interface Request {
  /** What to double. */
  value: Amount;
}
export const run = ({ value }: Request): number => value * 2;`;
const VALUE_CASES = JSON.stringify({ cases: [{ request: { value: 3 }, expected: 6 }] });

test("the author proposes the type, the others work to it, and the review has it", async () => {
  const script = { author: BY_VALUE, second: BY_VALUE, tester: VALUE_CASES };
  const { box, prompts, reviews } = await workshop(script);
  okValue(await box.designTool({ ...OPEN, secondOpinion: true }));

  expect(prompts.author).toEqual([expect.stringContaining("choose `Request` yourself")]);
  for (const asked of [prompts.tester, prompts.second])
    expect(asked).toEqual([expect.stringContaining("value: number")]);
  expect(reviews).toMatchObject([
    {
      requestProposed: true,
      request: expect.stringContaining("value: number"),
      requestSchema: { required: ["value"] },
      tests: { passed: 1 },
      notes: [],
    },
  ]);
  expect(okValue(await box.runTool("double", { value: 4 }))).toBe(8);
});

test("a type that was given is in the review, and is not called proposed", async () => {
  const { box, prompts, reviews } = await workshop({ author: code("n * 2"), tester });
  okValue(await box.designTool(TASK));
  expect(reviews).toMatchObject([{ request, requestSchema: { required: ["n"] } }]);
  expect(reviews[0].requestProposed).toBeFalsy();
  expect(prompts.author[0]).not.toContain("choose `Request` yourself");
});

test("a type that refuses an example goes back to the author before any tester is paid", async () => {
  const examples = [{ name: "two", request: { n: 2 }, expected: 4 }];
  const { box, prompts } = await workshop({ author: [BY_VALUE, BY_VALUE, code("n * 2")], tester });
  const { message } = errorOf(await box.designTool({ ...OPEN, examples, maxRounds: 1 }), "gave_up");
  expect(message).toContain("type refuses 1 example");

  okValue(await box.designTool({ ...OPEN, examples }));
  expect(prompts.author[2]).toMatch(/- two: .*value/s);
  expect(prompts.tester).toEqual([expect.stringContaining("n: number")]);
});

test("feedback may change the type, and an example alone must fit it", async () => {
  const examples = [{ request: { value: 2 }, expected: 4 }];
  const { box, reviews } = await workshop(
    { author: [code("n * 2"), BY_VALUE], tester: [tester, VALUE_CASES] },
    [approve({ examples }), approve({ feedback: "Call it value.", examples })],
  );
  const { details } = errorOf(await box.designTool(OPEN), "invalid_argument");
  okValue(await box.resumeDraft(details.id, pass()));
  expect(reviews[2]).toMatchObject({
    requestProposed: true,
    requestSchema: { required: ["value"] },
    tests: { passed: 2, failed: 0 },
  });
});

test("when a mended draft has another type, its cases are written again", async () => {
  const { box, reviews } = await workshop({
    author: [code("n * 3"), BY_VALUE],
    second: code("n + n"),
    tester: [tester, VALUE_CASES],
  });
  okValue(await box.designTool(OPEN));
  expect(reviews).toMatchObject([{ tests: { cases: [{ request: { value: 3 } }], passed: 1 } }]);
});

test("the command shows the type; asking again, or editing the type, calls no model", async () => {
  const { flags, options, requests } = await designServer({ author: code("n * 2"), tester });
  const box = testToolbox({ onInterrupt: [] });
  const begun = await toolkiln(box, ["design", OPEN.name, "-p", OPEN.purpose, ...flags]);
  expect(begun.status).toBe(3);

  const { id, interrupt } = errorOf(
    await box.designTool({ ...OPEN, ...options }),
    "paused",
  ).details;
  expect(interrupt.data).toMatchObject({ resumed: true, requestProposed: true });
  const { stdout } = await toolkiln(box, ["review", id]);
  expect(stdout).toMatch(/Request +\{\s+n: number;?\s+\}\s+\(proposed by the author\)/);

  writeFileSync(join(interrupt.data.stagingDir, "impl.ts"), BY_VALUE);
  const edited = errorOf(await box.resumeDraft(id, pass()), "paused").details;
  expect(edited.interrupt.data.notes).toEqual([expect.stringMatching(/^Left out: 1 /)]);
  okValue(await box.resumeDraft(edited.id, approve()));
  expect(okValue(await box.runTool("double", { value: 4 }))).toBe(8);
  expect(requests).toHaveLength(2);
});
