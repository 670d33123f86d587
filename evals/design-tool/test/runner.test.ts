import { expect, test } from "vitest";
import { fenced } from "#core";
import { scriptedModel } from "#toolkiln";
import { designServer } from "../../../test/support/design.js";
import { runEvaluation } from "../../test/evaluation.js";
import { runTrial } from "../trial.js";
import { named } from "./tasks.js";

const NO_CASES = '{ "cases": [] }';
const evaluate = (...args) => runEvaluation("design-tool", args);
const reply = (name, which) => fenced(named(name)[which], "ts");

test("scores each trial, and goes on after a design that fails", async () => {
  const author = (prompt) => {
    if (prompt.includes("# The tool slugify")) throw new Error("no such model");
    if (prompt.includes("# The tool mileageClaim"))
      return prompt.includes("37 cents") ? reply("mileageClaim", "reference") : "Which Rates?";
    const [host] = /127\.0\.0\.1:\d+/.exec(prompt);
    return reply("saveReport", "wrong").replaceAll("{{host}}", host);
  };
  const { flags, requests } = await designServer({ author, tester: NO_CASES });
  const names = ["slugify", "saveReport", "mileageClaim"];
  const { status, stdout } = await evaluate(...names, "--trials", "2", "--json", ...flags);
  const { trials, score, perfect, cost, evidence } = JSON.parse(stdout);

  expect(status).toBe(0);
  expect(trials).toMatchObject(
    [
      { task: "slugify", score: 0, error: "model_error" },
      { task: "saveReport", score: expect.closeTo(2 / 3), rounds: 1, cost: 0.004 },
      { task: "mileageClaim", score: 1, questions: 1, source: named("mileageClaim").reference },
    ].flatMap((trial) => [trial, trial]),
  );
  // The scores 0, 2/3 and 1 have a variance of 7/27.
  expect(score).toEqual({ mean: expect.closeTo(5 / 9), error: expect.closeTo(Math.sqrt(7) / 9) });
  expect(perfect).toEqual({ mean: expect.closeTo(1 / 3), error: expect.closeTo(1 / 3) });
  expect(cost).toBeCloseTo(0.02 / 6, 6);
  expect(requests).toHaveLength(14);
  expect(evidence).toMatchObject([{ task: "saveReport", wrong: { cases: 0 } }]);
});

test("with a review and a second opinion, a dispute is settled and the draft is mended", async () => {
  const { flags, prompts } = await designServer({
    author: [reply("splitBill", "wrong"), reply("splitBill", "reference")],
    second: reply("splitBill", "reference"),
    tester: JSON.stringify({
      cases: [{ request: { cents: 900, weights: [1, 1, 1] }, expected: [300, 300, 300] }],
    }),
    reviewer: '{ "blocking": [], "notes": [] }',
  });
  const { stdout } = await evaluate("splitBill", "--review", "--second-opinion", ...flags);

  expect(stdout).toContain("scripted, review on, second opinion on");
  expect(stdout).toMatch(/^splitBill +1\.00 +1\.00 +2\.0 +[\d.]+ s +\$0\.012$/m);
  expect(prompts.reviewer).toHaveLength(2);
  expect(prompts.author[1]).toContain("It fails these cases");
});

test("a question about something else does not get the fact", async () => {
  const model = scriptedModel({
    author: ["QUESTION: Shall I add comments?", reply("mileageClaim", "wrong")],
    tester: NO_CASES,
  });
  const settings = { model, review: false, secondOpinion: false, budget: 1 };
  expect(await runTrial(named("mileageClaim"), settings)).toMatchObject({ score: 0, questions: 1 });
  expect(JSON.stringify(model.calls)).not.toContain("37 cents");
});

test.each([
  [[], "Set TOOLKILN_MODEL"],
  [["slug"], 'No task or kind is called "slug". Choose from: pure,'],
  [["--trials", "0"], "--trials must be"],
])("says what is wrong with %j", async (args, message) => {
  expect(await evaluate(...args)).toEqual({
    status: 1,
    stdout: "",
    stderr: expect.stringContaining(message),
  });
});

test("the recorded tester exposes each wrong source, and disputes no right one", async () => {
  const { stdout } = await evaluate("--recorded");
  expect(stdout).toContain("exposes the wrong source in 10, and disputes the right one in 0.");
  expect(stdout).not.toContain("no cases");
});
