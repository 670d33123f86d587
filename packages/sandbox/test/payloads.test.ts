import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { MAX } from "#core";
import { JsonSlices } from "../src/run/json-slices.js";
import { errorFrom, runBody, STD, sleep, valueFrom } from "./tools.js";

describe("a large result", () => {
  test("is parsed in slices just as it would be whole", () => {
    const long = '",]}\\é'.repeat(9000);
    const key = fc.constantFrom("__proto__", "2", "1", "a", '"', "{", ":", "");
    const { json } = fc.letrec((tie) => ({
      json: fc.oneof(
        { maxDepth: 5 },
        fc.constantFrom("LONG", 1, null, "", true),
        fc.array(tie("json"), { maxLength: 4 }),
        fc.array(fc.tuple(key, tie("json")), { maxLength: 4 }).map(Object.fromEntries),
      ),
    }));
    let sliced = 0;
    fc.assert(
      fc.property(json, (value) => {
        const text = JSON.stringify(value).replaceAll('"LONG"', JSON.stringify(long));
        const slices = new JsonSlices(Buffer.from(text));
        let done = slices.step();
        if (!done) sliced++;
        while (!done) done = slices.step();
        return JSON.stringify(done.value) === text;
      }),
      { numRuns: 300 },
    );
    expect(sliced).toBeGreaterThan(20);
  });

  test("may have millions of objects, up to the stated limit", async () => {
    const rows = (count) => `return Array(${count}).fill([])`;
    expect(await valueFrom(rows(1e6))).toHaveLength(1e6);
    expect(await errorFrom(rows(MAX.arraysAndObjects), { maxMemory: 256 })).toMatchObject({
      code: "too_large",
      details: { what: "result", limit: MAX.arraysAndObjects },
    });
  });

  test("reaches a caller whole", async () => {
    const effects = (caller) => valueFrom('return Array(1e5).fill({ a: "é" })', { caller });
    const body = `${STD} const rows = await call("a"); return [rows.length, rows.at(-1)]`;
    expect(await valueFrom(body, { effects })).toEqual([1e5, { a: "é" }]);
  });
});

test("what follows an effect with large arguments is heard after it", async () => {
  const heard = [];
  const effects = async ({ args }) => heard.push(args.name);
  const body = `${STD} const first = call("large", Array(3e5).fill({}));
    console.log("logged");
    await Promise.all([first, call("small")])`;
  await valueFrom(body, { effects, onLog: (line) => heard.push(line) });
  expect(heard).toEqual(["large", "logged", "small"]);
});

describe("replies", () => {
  const reply = "x".repeat(6e6);
  const thirty = 'Array(30).fill("a").map(async (name) => (await call(name)).length)';

  test("are read no faster than the tool takes them", async () => {
    let read = 0;
    const effects = async ({ reserve }) => {
      await reserve(reply.length);
      read++;
      return reply;
    };
    const settings = { effects, maxMemory: 32 };
    await runBody(`${STD} ${thirty}; for (;;);`, { ...settings, maxTime: 1000 });
    expect(read).toBeLessThanOrEqual(6);
    const body = `${STD} return Promise.all(${thirty})`;
    expect(await valueFrom(body, { effects, maxMemory: 128 })).toHaveLength(30);
  });

  test("that grow together, as downloads do, all get through", async () => {
    const effects = async ({ reserve }) => {
      for (let part = 0; part < 10; part++) await Promise.all([reserve(2e6), sleep(1)]);
      return "done";
    };
    const body = `${STD} return Promise.all(${thirty})`;
    expect(await valueFrom(body, { effects, maxMemory: 8 })).toHaveLength(30);
  });

  test("of no known size end a run that leaves far more unread than its memory", async () => {
    const settings = { effects: async () => reply, maxMemory: 32 };
    expect((await errorFrom(`${STD} ${thirty}; for (;;);`, settings)).code).toBe("memory_limit");
  });
});
