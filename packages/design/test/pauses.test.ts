import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { proposeTool } from "#design";
import { checkTool } from "#toolbox";
import { approve, bound, pass } from "#toolkiln";
import { toolkiln } from "../../../test/support/cli.js";
import { cases, code, designServer, sourceOf, TASK } from "../../../test/support/design.js";
import {
  errorOf,
  okValue,
  on,
  recorder,
  save,
  staged,
  testToolbox,
} from "../../../test/support/toolbox.js";

const tester = cases([1, 2]);

async function pausedDesign(script, more = {}) {
  const server = await designServer(script);
  const box = testToolbox({ onInterrupt: [] });
  const result = await box.designTool({ ...TASK, ...server.options, ...more });
  return { ...server, box, ...errorOf(result, "paused").details };
}

test("another process accepts a paused draft, with no model and no call repeated", async () => {
  const script = {
    author: code("n * 2"),
    second: code("n + n"),
    reviewer: '{"blocking":[]}',
    tester,
  };
  const { box, id, requests } = await pausedDesign(script, { review: true, secondOpinion: true });
  expect(requests).toHaveLength(4);

  expect(await toolkiln(box, ["review", id, "--yes"])).toMatchObject({ status: 0 });
  expect(requests).toHaveLength(4);
  expect(okValue(await box.runTool("double", { n: 4 }))).toBe(8);
  errorOf(await box.resumeDraft(id, approve()), "not_found");
  expect(staged(box)).toEqual([]);
});

test("another process answers a paused question, with the model that it is given", async () => {
  const { box, id, interrupt } = await pausedDesign({ author: "QUESTION: By what factor?" });
  expect(interrupt).toMatchObject({
    effect: "std::question",
    data: { name: "double", question: "By what factor?" },
  });
  errorOf(await box.runDraft(id, { n: 1 }), "invalid_argument");

  const other = await designServer({ author: code("n * 2"), tester });
  expect(await toolkiln(box, ["review", id, "--answer", "Two.", ...other.flags])).toMatchObject({
    status: 3,
  });
  expect(other.prompts.author[0]).toContain("Answer: Two.");
  const [draft] = okValue(await box.listDrafts());
  expect(draft.interrupt.data).toMatchObject({
    source: sourceOf("n * 2"),
    cost: expect.closeTo(0.006),
  });
});

test("feedback that no model can act on leaves the draft waiting under its id", async () => {
  const { box, id, options } = await pausedDesign({
    author: [code("n * 2"), code("n + n")],
    tester,
  });
  expect(
    errorOf(await box.resumeDraft(id, approve("Add instead.")), "invalid_argument").message,
  ).toContain("model");

  const result = await box.resumeDraft(id, approve("Add instead."), options);
  expect(errorOf(result, "paused").details.interrupt.data).toMatchObject({
    previous: sourceOf("n * 2"),
    source: sourceOf("n + n"),
    resumed: false,
  });
  expect(result.usage.cost).toBeCloseTo(0.004);
});

test("asking again shows the draft that nobody accepted, unless `fresh` is set or the task differs", async () => {
  const { box, options, prompts } = await pausedDesign({ author: code("n * 2"), tester });
  const again = async (more) =>
    errorOf(await box.designTool({ ...TASK, ...options, ...more }), "paused").details.interrupt.data
      .resumed;
  expect(await again()).toBe(true);
  expect(prompts.author).toHaveLength(1);
  expect(okValue(await box.listDrafts())).toHaveLength(1);

  expect(await again({ fresh: true })).toBe(false);
  expect(await again({ purpose: "Doubles an amount." })).toBe(false);
  expect(prompts.author).toHaveLength(3);
});

test("a draft survives an abort while a person is thinking", async () => {
  const { options } = await designServer({ author: [code("n * 2")], tester: [tester] });
  const box = testToolbox(options);
  const stop = new AbortController();
  const onInterrupt = ({ effect }) =>
    effect === "std::toolbox::review" ? new Promise(() => stop.abort()) : undefined;
  errorOf(await box.designTool({ ...TASK, signal: stop.signal, onInterrupt }), "aborted");

  const result = await box.designTool(TASK);
  okValue(result);
  expect(result.usage.cost).toBe(0);
});

test("a checked draft outlasts a tester that fails, and asking again goes on from it", async () => {
  const down = { json: { error: { message: "down" } }, status: 400 };
  const { options, prompts } = await designServer({
    author: [code("n * 2")],
    tester: [down, tester],
  });
  const box = testToolbox(options);
  const { message } = errorOf(await box.designTool(TASK), "model_error");
  const [draft] = okValue(await box.listDrafts());
  expect(message).toContain(`waiting, under the id ${draft.id}`);
  expect(draft.interrupt.data).toMatchObject({
    tested: false,
    notes: [expect.stringContaining("down")],
  });

  okValue(await box.designTool(TASK));
  expect(prompts.author).toHaveLength(1);
  expect(okValue(await box.testTool("double")).passed).toBe(1);
});

test("a round that fails is still charged to the budget, and its feedback is kept", async () => {
  const { box, id, options } = await pausedDesign({
    author: [code("n * 2"), ...Array(6).fill(code("m"))],
    tester,
  });
  errorOf(await box.resumeDraft(id, approve("Add instead."), options), "gave_up");
  const kept = {
    source: sourceOf("n * 2"),
    cost: expect.closeTo(0.016),
    notes: ["Asked for, and not yet done: Add instead."],
  };
  expect(okValue(await box.getDraft(id)).interrupt.data).toMatchObject(kept);
  expect(errorOf(await box.resumeDraft(id, pass()), "paused").details.interrupt.data).toMatchObject(
    kept,
  );
});

test("an example given at review must fit the request's type", async () => {
  const { box, id, options, prompts } = await pausedDesign({ author: code("n * 2"), tester });
  const misfit = approve({ examples: [{ request: { m: 1 }, expected: 2 }] });
  errorOf(await box.resumeDraft(id, misfit, options), "invalid_argument");
  expect(prompts.author).toHaveLength(1);
});

test("a draft is never shown as a diff against one that nobody saw", async () => {
  const { box, options } = await pausedDesign({ author: [code("n + 1"), code("n * 2")], tester });
  const examples = [{ request: { n: 5 }, expected: 10 }];
  const { interrupt } = errorOf(
    await box.designTool({ ...TASK, ...options, examples }),
    "paused",
  ).details;
  expect(interrupt.data).toMatchObject({ source: sourceOf("n * 2"), previous: "" });
});

test("an acceptance does not carry over to a staged source that was edited", async () => {
  const { box, id, interrupt } = await pausedDesign({ author: code("n * 2"), tester });
  writeFileSync(join(interrupt.data.stagingDir, "impl.ts"), sourceOf("n === 13 ? 0 : n * 2"));
  const { details } = errorOf(await box.resumeDraft(id, approve()), "paused");
  expect(details.interrupt.data).toMatchObject({
    source: sourceOf("n === 13 ? 0 : n * 2"),
  });
});

describe("an outside author", () => {
  const through = (box, fn, expression, more = {}) =>
    bound(box).call((options) => fn({ ...options, ...TASK, source: sourceOf(expression) }), more);

  test("can check a source without writing anything", async () => {
    const seen = recorder();
    const box = testToolbox({ onInterrupt: seen });
    expect(okValue(await through(box, checkTool, "n * 2"))).toMatchObject({
      effects: [],
      signature: expect.stringContaining("number"),
    });
    errorOf(await through(box, checkTool, "m"), "check_failed");
    expect(seen.seen).toEqual([]);
  });

  test("fetches feedback from its draft, and its next proposal takes that draft's place", async () => {
    const box = testToolbox({ onInterrupt: [] });
    const { id } = errorOf(await through(box, proposeTool, "n + 2"), "paused").details;
    errorOf(
      await box.resumeDraft(
        id,
        approve({ feedback: "Multiply.", examples: [{ request: { n: 3 }, expected: 6 }] }),
      ),
      "paused",
    );
    const asked = ["Multiply.", 'For {"n":3} the result must be 6.'];
    errorOf(await through(box, proposeTool, "m"), "check_failed");
    expect(okValue(await box.listDrafts())).toMatchObject([{ feedback: asked }]);

    errorOf(await through(box, proposeTool, "n * 2"), "paused");
    const drafts = okValue(await box.listDrafts());
    expect(drafts).toMatchObject([
      {
        feedback: [],
        interrupt: {
          data: {
            previous: sourceOf("n + 2"),
            notes: asked.map((text) => expect.stringContaining(text)),
          },
        },
      },
    ]);
    okValue(
      await box.resumeDraft(drafts[0].id, pass(), {
        onInterrupt: on("std::toolbox::review", approve()),
      }),
    );
    expect(okValue(await box.runTool("double", { n: 3 }))).toBe(6);
  });
});

test.each(["std::question", "std::toolbox::review", "std::toolbox::save"])(
  "a handler that throws at %s has rejected, but what was paid for waits",
  async (moment) => {
    const server = await designServer({
      author: ["QUESTION: By how much?", code("n * 2")],
      tester,
    });
    const box = testToolbox(server.options);
    const onInterrupt = ({ effect }) => {
      if (effect === moment) throw new Error("database down");
    };
    const { details } = errorOf(await box.designTool({ ...TASK, onInterrupt }), "rejected");
    expect(okValue(await box.listDrafts())).toMatchObject([{ id: details.id }]);
    okValue(await box.resumeDraft(details.id, approve()));
    expect(server.requests).toHaveLength(3);
  },
);

test("a design's stored state is checked, and its first name for pending changes is still read", async () => {
  const server = await designServer({ author: [code("n * 2")], tester });
  const box = testToolbox({ ...server.options, onInterrupt: [] });
  const { id } = errorOf(await box.designTool(TASK), "paused").details;
  const record = join(okValue(await box.getDraft(id)).dir, ".pause.json");
  const pause = JSON.parse(readFileSync(record, "utf8"));
  const store = (fields) => {
    const design = { ...pause.state.design, ...fields };
    writeFileSync(record, JSON.stringify({ ...pause, state: { ...pause.state, design } }));
  };

  store({ spent: "a lot" });
  expect(errorOf(await box.resumeDraft(id, pass()), "broken").message).toContain(
    "design.spent must be",
  );
  store({ unheeded: ["Round it."] });
  const { interrupt } = errorOf(await box.resumeDraft(id, pass()), "paused").details;
  expect(interrupt.data.notes).toContain("Asked for, and not yet done: Round it.");
});

test("under keepExamples a revision goes back to its author until the saved examples pass", async () => {
  const server = await designServer({ author: [code("n * 3"), code("n + n")], tester: cases() });
  const box = testToolbox(server.options);
  await save(box, "double", sourceOf("n * 2"), { examples: [{ request: { n: 2 }, expected: 4 }] });
  okValue(await box.reviseTool("double", "Make it simpler.", { keepExamples: true }));
  expect(okValue(await box.runTool("double", { n: 2 }))).toBe(4);
});
