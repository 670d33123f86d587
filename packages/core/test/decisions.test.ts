import { getEventListeners } from "node:events";
import { expect, test, vi } from "vitest";
import { approve, consult, pass, permits, reject } from "#core";

const interrupt = {
  effect: "std::question",
  message: "?",
  data: { name: "t", question: "?" },
  fallback: "pause",
} as const;

const answering = (...answers) => answers.map((answer) => vi.fn(async () => answer));

test.each([
  ["nobody is asked", [], pass()],
  ["nobody answers", [undefined, null, pass()], pass()],
  ["a rejection follows an approval", [approve(1), reject("no")], reject("no")],
  [
    "several approvals have values",
    [approve(), approve("first"), approve("second")],
    approve("first"),
  ],
  ["the first value is falsy", [approve(0), approve(1)], approve(0)],
  ["a pass follows an approval", [approve(), pass()], approve()],
])("the joint decision when %s", async (_, answers, joint) => {
  expect(await consult(answering(...answers), interrupt)).toEqual(joint);
});

test("later handlers see proceed after an approval, and none is asked after a rejection", async () => {
  const handlers = answering(pass(), approve(), reject(), approve());
  await consult(handlers, interrupt);
  expect(handlers.map(({ mock }) => mock.calls[0]?.[0].fallback)).toEqual([
    "pause",
    "pause",
    "proceed",
    undefined,
  ]);
});

test.each([true, false, "approve", { type: "accept" }, approve])(
  "the answer %j rejects",
  async (answer) => {
    expect(await consult(answering(answer), interrupt)).toEqual(
      reject(expect.stringContaining("not approve()")),
    );
  },
);

test.each([
  [new Error("Oops"), "Oops"],
  ["Oops", "Oops"],
  [{ message: "Oops" }, "Oops"],
  [Object.create(null), "{}"],
])("a handler that throws has rejected (%#)", async (thrown, words) => {
  const handler = () => {
    throw thrown;
  };
  expect(await consult([handler], interrupt)).toEqual(reject(`a handler threw: ${words}`));
});

test("an abort ends the wait for a handler, and no handler is asked after it", async () => {
  const stop = new AbortController();
  const deaf = vi.fn(() => new Promise<void>(() => stop.abort()));
  await expect(consult([deaf], interrupt, stop.signal)).rejects.toMatchObject({ code: "aborted" });
  await expect(consult([deaf], interrupt, stop.signal)).rejects.toMatchObject({ code: "aborted" });
  expect(deaf).toHaveBeenCalledOnce();
});

test.each([
  [approve(), [true, true, true]],
  [pass(), [true, false, false]],
  [reject(), [false, false, false]],
])("what %j permits under proceed, pause and deny", (decision, expected) => {
  const fallbacks = ["proceed", "pause", "deny"] as const;
  expect(fallbacks.map((fallback) => permits(decision, { fallback }))).toEqual(expected);
});

test("many waits on one signal hold one listener, all end on abort, and leave none", async () => {
  const stop = new AbortController();
  await consult(answering(pass()), interrupt, stop.signal);
  await expect.poll(() => getEventListeners(stop.signal, "abort")).toEqual([]);
  const deaf = () => new Promise<void>(() => {});
  const waits = Array.from({ length: 20 }, () => consult([deaf], interrupt, stop.signal));
  expect(getEventListeners(stop.signal, "abort")).toHaveLength(1);
  stop.abort();
  for (const { reason } of await Promise.allSettled(waits)) expect(reason.code).toBe("aborted");
});
