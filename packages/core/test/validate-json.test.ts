import { setImmediate } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { formatIssues, mapInSlices, validateJson } from "#core";

const TOO_SLOW = "request takes too long to match against its schema's patterns";
const EXPLODES = `${"a".repeat(64)}!`;
const LONG = "x".repeat(2 ** 20);
const catastrophic = (title) => ({ title, type: "string", pattern: "^(a+)+$" });
const times = (length, make) => Array.from({ length }, (_, i) => make(i));

async function said(schema, value, asker?) {
  return formatIssues(await validateJson(schema, JSON.stringify(value), "request", asker));
}

test("slow values hold up neither a quick one, nor another schema's turn at the thread", async () => {
  const finished = [];
  const noting = (label, work) => work.finally(() => finished.push(label));
  const slow = times(3, () => noting("slow", said(catastrophic("turns"), EXPLODES)));
  await Promise.race(slow);
  const more = [noting("slow", said(catastrophic("turns"), EXPLODES))];
  const long = noting("long", said({ type: "string" }, LONG));
  const quick = noting("quick", said({ type: "string" }, "a"));

  expect(await Promise.all([long, quick])).toEqual(["", ""]);
  expect(await Promise.all([...slow, ...more])).toEqual(times(4, () => TOO_SLOW));
  expect(finished).toEqual(["slow", "quick", "slow", "long", "slow", "slow"]);
  expect(await said(catastrophic("turns"), "aaa")).toBe("");
});

test("a signal ends the wait, in the thread or in line for it, and harms no other", async () => {
  const stop = new AbortController();
  const schema = catastrophic("signals");
  const first = said(schema, EXPLODES);
  const stopped = Promise.allSettled(
    times(2, () => said(schema, EXPLODES, { signal: stop.signal })),
  );
  const other = said(schema, LONG);
  await first;
  stop.abort();

  expect((await stopped).map(({ reason }) => reason?.code)).toEqual(["aborted", "aborted"]);
  expect(await other).toContain("must match pattern");
  expect(await said({ type: "string" }, LONG)).toBe("");
});

test.each(["short", LONG])("faults read the same wherever they are found (%#)", async (note) => {
  const schema = { properties: { rows: { items: { type: "number" } } } };
  expect(await said(schema, { note, rows: [1] })).toBe("");
  expect(await said(schema, { note, rows: [1, "2"] })).toBe(
    'request.rows[1] must be number, but it is "2"',
  );
  await expect(said({ $ref: "#/nowhere" }, note)).rejects.toThrow("can't resolve reference");
});

test("toolboxes take turns, and a run's wait for other runs is off its clock", async () => {
  const events = [];
  const asked = (toolbox, runId) => {
    const offClock = (wait) => events.push(`${runId} waits`) && wait.then(() => events.push(runId));
    return said({ type: "string" }, LONG, { toolbox, runId, offClock });
  };
  await Promise.all([asked("a", "a1"), asked("a", "a1"), asked("a", "a2"), asked("b", "b1")]);
  expect(events.filter((event) => !event.endsWith("waits"))).toEqual(["a1", "b1", "a2", "a1"]);
  expect(events.lastIndexOf("a1 waits")).toBeGreaterThan(events.indexOf("a1"));
});

test.each([
  [
    {
      anyOf: times(3000, (i) => ({
        properties: { kind: { const: i }, [`f${i}`]: { minimum: i } },
      })),
    },
    { kind: 599, f599: 0 },
    "request.f599 must be >= 599",
  ],
  [{ pattern: "[\\p{L}\\p{M}]".repeat(200) }, "1", "must match pattern"],
])("a schema that is slow to compile goes to the thread (%#)", async (schema, value, fault) => {
  const offClock = vi.fn();
  expect(await said(schema, value, { offClock })).toContain(fault);
  expect(offClock).toHaveBeenCalledOnce();
});

test("the event loop turns between slow steps, whose results keep their order", async () => {
  const events = [];
  void setImmediate().then(() => events.push("turned"));
  const doubled = await mapInSlices([1, 2, 3], (n) => {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 15);
    events.push(n);
    return 2 * n;
  });
  expect(doubled).toEqual([2, 4, 6]);
  expect(events.indexOf("turned")).toBeLessThan(events.indexOf(2));
});
