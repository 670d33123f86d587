import { setImmediate as tick } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import {
  approve,
  Budget,
  estimateTokens,
  paidCompletion,
  paidEmbedding,
  pass,
  reject,
} from "#core";

const { signal } = new AbortController();
const nobody = async () => pass();

/** A model whose prompts are free, and whose output costs a tenth of a cent a token. */
function modelOf(complete, price = { input: 0, output: 1000 }) {
  return { name: "m", price, complete: vi.fn(complete) };
}

/** It writes all that it is allowed to. */
const wordy = () =>
  modelOf(async ({ maxTokens }) => {
    await tick();
    return { text: "x", usage: { inputTokens: 1, outputTokens: maxTokens } };
  });

function pay(model, budget, { maxTokens = 100, ask = nobody, ...rest } = {}) {
  const call = {
    role: "tool",
    messages: [{ role: "user", content: "Hi" }],
    maxTokens,
    signal,
    ...rest,
  };
  return paidCompletion(model, call, { budget, ask });
}

describe("the limit", () => {
  test("is never passed by parallel calls, in a budget or in its caller's", async () => {
    const calls = fc.array(
      fc.record({ maxTokens: fc.integer({ min: 1, max: 900 }), at: fc.nat(2) }),
    );
    const limit = fc.integer({ min: 0, max: 300 }).map((cents) => cents / 100);
    await fc.assert(
      fc.asyncProperty(calls, limit, limit, limit, async (planned, a, b, c) => {
        const outer = new Budget("outer", a);
        const budgets = [outer, new Budget("left", b, outer), new Budget("right", c, outer)];
        const costs = await Promise.all(
          planned.map(({ maxTokens, at }) =>
            pay(wordy(), budgets[at], { maxTokens }).catch((failure) => {
              expect(failure.code).toBe("cost_limit");
              return { cost: 0 };
            }),
          ),
        );
        for (const budget of budgets) expect(budget.spent).toBeLessThanOrEqual(budget.limit + 1e-9);
        expect(outer.spent).toBeCloseTo(
          costs.reduce((sum, { cost }) => sum + cost, 0),
          9,
        );
      }),
    );
  });

  test("lets calls wait for what others reserved and did not use", async () => {
    const brief = modelOf(async () => ({ text: "x", usage: { inputTokens: 1, outputTokens: 1 } }));
    const budget = new Budget("t", 0.15);
    await Promise.all(Array.from({ length: 20 }, () => pay(brief, budget)));
    expect(budget.spent).toBeCloseTo(0.02);
  });

  test.each([
    [0.3, 3],
    [0.7, 7],
    [2, 20],
  ])("of $%d pays for exactly %i calls of ten cents", async (limit, count) => {
    const budget = new Budget("t", limit);
    const model = wordy();
    const outcomes = await Promise.allSettled(
      Array.from({ length: count + 1 }, () => pay(model, budget)),
    );
    expect(outcomes.filter(({ status }) => status === "fulfilled")).toHaveLength(count);
    expect(model.complete).toHaveBeenCalledTimes(count);
  });

  test("of zero allows a free model, and no other", async () => {
    const budget = new Budget("t", 0);
    const free = modelOf(async () => ({ text: "x" }), { input: 0, output: 0 });
    expect(await Promise.all([pay(free, budget), pay(free, budget)])).toMatchObject([
      { cost: 0 },
      { cost: 0 },
    ]);
    await expect(pay(wordy(), budget)).rejects.toMatchObject({
      code: "cost_limit",
      details: { maxCost: 0, spent: 0 },
    });
  });

  test("that stops a nested run is named", async () => {
    const inner = new Budget("inner", 5, new Budget("outer", 0.05));
    await expect(pay(wordy(), inner)).rejects.toThrow(/^outer has spent \$0\.00.*\$0\.05/);
  });
});

describe("std::guard", () => {
  test("is raised once for parallel calls, and approve({ maxCost }) lets them through", async () => {
    const ask = vi.fn(async () => approve({ maxCost: 1 }));
    const budget = new Budget("t", 0);
    await Promise.all([1, 2, 3].map(() => pay(wordy(), budget, { ask })));
    expect(ask.mock.calls).toMatchObject([
      [{ effect: "std::guard", fallback: "deny", data: { name: "t", spent: 0, maxCost: 0 } }],
    ]);
    expect(budget.limit).toBe(1);
  });

  test.each([
    pass(),
    reject(),
    approve(),
    approve(5),
    approve({ maxCost: "5" }),
    approve({ maxCost: 0.01 }),
    approve({ maxCost: Number.POSITIVE_INFINITY }),
    approve({ maxCost: Number.NaN }),
  ])("leaves the limit alone on %j, and does not ask again", async (decision) => {
    const ask = vi.fn(async () => decision);
    const budget = new Budget("t", 0.05);
    await expect(pay(wordy(), budget, { ask })).rejects.toMatchObject({ code: "cost_limit" });
    await expect(pay(wordy(), budget, { ask })).rejects.toMatchObject({ code: "cost_limit" });
    expect(ask).toHaveBeenCalledOnce();
    expect(budget.limit).toBe(0.05);
  });

  test("cannot raise a caller's limit by raising the callee's", async () => {
    const inner = new Budget("inner", 0, new Budget("outer", 0.05));
    const ask = async ({ data }) => (data.name === "inner" ? approve({ maxCost: 9 }) : pass());
    await expect(pay(wordy(), inner, { ask })).rejects.toThrow(/^outer/);
  });

  test.each([
    [approve({ maxCost: 1 }), undefined],
    [pass(), "cost_limit"],
  ])("is asked for a caller too, before that is overrun (%#)", async (answer, overrun) => {
    const outer = new Budget("outer", 0.05);
    const ask = vi.fn(async ({ data }) => (data.name === "outer" ? answer : pass()));
    const reserving = new Budget("inner", 0.01, outer).reserve({ least: 0.06, most: 0.06 }, ask);
    await expect(reserving).rejects.toThrow(/^inner/);
    expect(ask.mock.calls.map(([{ data }]) => data.name)).toEqual(["inner", "outer"]);
    expect(outer.overrun?.code).toBe(overrun);
  });

  test("is not waited for after an abort", async () => {
    const stop = new AbortController();
    const ask = () => new Promise(() => stop.abort());
    await expect(
      pay(wordy(), new Budget("t", 0), { ask, signal: stop.signal }),
    ).rejects.toMatchObject({ code: "aborted" });
  });
});

describe("a reply with less room than it asked for", () => {
  const needs1000 = () =>
    modelOf(async ({ maxTokens }) => ({
      text: "x",
      truncated: maxTokens < 1000,
      usage: { inputTokens: 1, outputTokens: Math.min(maxTokens, 1000) },
    }));

  test("is kept if it fits", async () => {
    const model = needs1000();
    expect((await pay(model, new Budget("t", 1.5), { maxTokens: 4000 })).cost).toBeCloseTo(1);
    expect(model.complete.mock.calls[0][0].maxTokens).toBe(1500);
  });

  test("is cost_limit, for the budget that is short, if it is cut", async () => {
    const inner = new Budget("inner", 9, new Budget("outer", 0.5));
    await expect(pay(needs1000(), inner, { maxTokens: 4000 })).rejects.toThrow(
      /^outer has spent \$0\.50/,
    );
  });

  test("is asked for again in full if the limit is raised", async () => {
    const ask = async () => approve({ maxCost: 9 });
    const reply = await pay(needs1000(), new Budget("t", 0.5), { maxTokens: 4000, ask });
    expect(reply).toMatchObject({ truncated: false, cost: expect.closeTo(1.5) });
  });
});

describe("what a call costs", () => {
  const estimate = estimateTokens(["answer"]) / 1000;

  test.each([
    [{ usage: { inputTokens: 5, outputTokens: 5, cost: 0.42 } }, 0.42],
    [{ usage: { inputTokens: 5, outputTokens: 5, cost: 0 } }, 0],
    [{}, estimate],
    [{ usage: { inputTokens: 0, outputTokens: 0 } }, estimate],
    [{ usage: { inputTokens: Number.NaN, outputTokens: -9, cost: -1 } }, estimate],
    [{ usage: { outputTokens: "many", cost: Number.NaN } }, estimate],
    [{ truncated: true }, 0.1],
  ])("with %j", async (reply, cost) => {
    const budget = new Budget("t", 1);
    await pay(
      modelOf(async () => ({ text: "answer", ...reply })),
      budget,
    );
    expect(budget.spent).toBeCloseTo(cost, 9);
  });

  test.each([
    [() => Promise.reject(new Error("Down")), "Down"],
    [() => JSON.parse("{"), "JSON"],
    [async () => "bare text", "no text"],
    [async () => undefined, "no text"],
  ])("nothing, when the model fails (%#)", async (complete, words) => {
    const budget = new Budget("t", 0.1);
    await expect(pay(modelOf(complete), budget)).rejects.toMatchObject({
      code: "model_error",
      message: expect.stringContaining(words),
    });
    expect((await pay(wordy(), budget)).cost).toBeCloseTo(0.1);
  });

  test("its prompt, when it is aborted under way, and nothing before that", async () => {
    const stop = new AbortController();
    const deaf = modelOf(() => new Promise(() => stop.abort()), { input: 1000, output: 0 });
    const budget = new Budget("t", 1);
    await expect(pay(deaf, budget, { signal: stop.signal })).rejects.toMatchObject({
      code: "aborted",
    });
    await expect(pay(deaf, budget, { signal: stop.signal })).rejects.toMatchObject({
      code: "aborted",
    });
    expect(deaf.complete).toHaveBeenCalledOnce();
    expect(budget.spent).toBeCloseTo(estimateTokens(["Hi"]) / 1000, 9);
  });
});

describe("paidEmbedding", () => {
  const embedWith = (reply, budget) =>
    paidEmbedding(
      { name: "e", price: { input: 1000 }, embed: async () => reply },
      { texts: ["a", "b"], signal },
      { budget, ask: nobody },
    );

  test("charges the tokens reported, within the limit", async () => {
    const budget = new Budget("t", 0.025);
    const reply = { vectors: [[1], [2]], usage: { inputTokens: 20 } };
    expect(await embedWith(reply, budget)).toEqual([[1], [2]]);
    expect(budget.spent).toBeCloseTo(0.02);
    await expect(embedWith(reply, budget)).rejects.toMatchObject({ code: "cost_limit" });
  });

  test.each([{ vectors: [[1]] }, {}, undefined])("refuses the reply %j", async (reply) => {
    await expect(embedWith(reply, new Budget("t", 1))).rejects.toMatchObject({
      code: "model_error",
    });
  });
});
