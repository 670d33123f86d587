import { describe, expect, test } from "vitest";
import { Failure, MAX } from "#core";
import { errorFrom, errorOf, runBody, STD, sleep, valueFrom } from "./tools.js";

const denial = () => new Failure("denied", "Not allowed.", { effect: "std::call" });
const deny = () => Promise.reject(denial());
const echo = async ({ args }) => args.request ?? args.name;
const spin = (ms) => `for (const end = Date.now() + ${ms}; Date.now() < end; );`;

describe("an effect", () => {
  test("carries JSON each way, blocking or not", async () => {
    const effects = async ({ operation, args }) => ({ operation, args });
    const body = `${STD} const later = call("a", ["é"]); return [env("B"), await later]`;
    expect(await valueFrom(body, { effects })).toEqual([
      { operation: "env.env", args: { name: "B" } },
      { operation: "tools.call", args: { name: "a", request: ["é"] } },
    ]);
  });

  test("may have a large reply, blocking or not", async () => {
    const body = `${STD} const s = "漢".repeat(1e6); return [env(s) === s, (await call("a", s)) === s]`;
    expect(await valueFrom(body, { effects: echo })).toEqual([true, true]);
  });

  test("that fails can be caught, with its message and code", async () => {
    const body = `${STD} const show = (e) => [e instanceof Error, e.message, e.code];
      try { env("A") } catch (e) { return [show(e), await call("a").catch(show)] }`;
    const caught = [true, "Not allowed.", "denied"];
    expect(await valueFrom(body, { effects: deny })).toEqual([caught, caught]);
  });

  test.each([
    'await call("a")',
    'env("A")',
    'try { await call("a") } catch (e) { e.message = "changed"; throw e }',
    'call("a"); await new Promise(() => {})',
  ])("ends the run with its own failure, if that escapes: %s", async (body) => {
    expect(await errorFrom(STD + body, { effects: deny })).toEqual(denial().toError());
  });

  test.each([
    'throw Object.assign(new Error("Not allowed."), { code: "denied" })',
    'await call("a").catch((e) => { throw Object.assign(new Error(e.message), e) })',
    "WeakMap.prototype.get = () => 1; throw new Error()",
  ])("cannot be forged: %s", async (body) => {
    expect((await errorFrom(STD + body, { effects: deny })).code).toBe("tool_error");
  });

  test("that fails with any other error is a tool_error at the tool's line", async () => {
    const effects = () => Promise.reject(Object.assign(new Error("No file."), { code: "denied" }));
    expect(await errorFrom(`${STD}\n\n  await call("a")`, { effects })).toMatchObject({
      code: "tool_error",
      message: "sample threw Error: No file. (impl.ts:3:9)",
    });
  });

  test("can stop the run past any catch, and the first reason wins", async () => {
    const effects = async ({ stop }) => {
      stop(denial());
      stop(new Failure("aborted", "Second.", {}));
      return null;
    };
    const body = `${STD} try { await call("a") } catch {} return 1`;
    expect(await errorFrom(body, { effects })).toEqual(denial().toError());
  });

  test("refuses arguments that are not JSON", async () => {
    const { message } = await errorFrom(`${STD} await call("a", { when: new Map() })`);
    expect(message).toContain("tools.call's args.request.when is a Map");
  });

  test.each(["return 1", "throw 1", "for (;;);"])("is told when its run ends: %s", async (end) => {
    const signals = [];
    const effects = ({ signal, args }) =>
      args.name === "A" ? Promise.resolve(null) : new Promise(() => signals.push(signal));
    await runBody(`${STD} call("a"); call("b"); env("A"); ${end}`, { effects, maxTime: 2000 });
    expect(signals.map(({ aborted }) => aborted)).toEqual([true, true]);
  });

  test("is told when the tool cancels it", async () => {
    let signal;
    const effects = async (call) => {
      signal ??= call.signal;
      return call.operation === "fetch" ? new Promise(() => {}) : signal.aborted;
    };
    const body = `${STD} const controller = new AbortController();
      const reply = fetch("https://a.test", controller).catch((e) => e.name);
      const before = env("A");
      controller.abort();
      return [before, env("A"), await reply]`;
    expect(await valueFrom(body, { effects })).toEqual([false, true, "AbortError"]);
  });

  test("that is answered after its run has ended does not reach the next", async () => {
    let answerLate;
    const late = () =>
      new Promise((resolve) => {
        answerLate = resolve;
      });
    await valueFrom(`${STD} call("a")`, { effects: late });
    const effects = async () => {
      answerLate("late");
      await sleep(20);
      return "own";
    };
    expect(await valueFrom(`${STD} return call("a")`, { effects })).toBe("own");
  });
});

describe("limits", () => {
  test.each([
    'await call("a", "x".repeat(2 ** 25))',
    'await call("a", "漢".repeat(12e6))',
    'let a = 0; for (let i = 0; i < 300; i++) a = [a]; await call("a", a)',
  ])("keep an oversized request from the host: %s", async (body) => {
    const error = await errorFrom(STD + body, { maxMemory: 256 });
    expect(error).toMatchObject({ code: "too_large", details: { what: "effect" } });
  });

  test("keep an oversized reply from the tool", async () => {
    const effects = async () => "é".repeat(MAX.payloadBytes / 2);
    const error = await errorFrom(`${STD} await call("a")`, { effects });
    expect(error).toMatchObject({ code: "too_large", details: { limit: MAX.payloadBytes } });
  });

  test("let a tool make many calls at once, of which the host has only some", async () => {
    let open = 0;
    let most = 0;
    const effects = async ({ args }) => {
      most = Math.max(most, ++open);
      await sleep(5);
      open--;
      return args.request;
    };
    const numbers = Array.from({ length: 1000 }, (_, n) => n);
    const body = `${STD} return Promise.all(request.map((n) => call("a", n)))`;
    expect(await valueFrom(body, { effects, request: numbers })).toEqual(numbers);
    expect(most).toBeLessThanOrEqual(64);
  });

  test("end a flood of effects", async () => {
    const body = `${STD} for (;;) try { call("a") } catch {}`;
    expect(await errorFrom(body, { effects: echo, maxMemory: 512 })).toMatchObject({
      code: "too_large",
      details: { what: "effects", limit: MAX.effectsPerRun },
    });
  });

  test("hold in the host, if a tool defeats the count in its own runtime", async () => {
    let calls = 0;
    const effects = () => new Promise(() => calls++);
    const body = `${STD} Object.defineProperty(Map.prototype, "size", { value: 0 }); for (;;) call("a")`;
    expect((await errorFrom(body, { effects })).message).toContain("tampered");
    expect(calls).toBe(64);
  });
});

describe.concurrent("the clock", () => {
  const maxTime = 1500;
  const think = ({ offClock }) => offClock(sleep(maxTime + 500).then(() => "answer"));

  test.for(['return call("a")', 'return env("A")'])(
    "stands still while a handler thinks: %s",
    async (body, { expect }) => {
      const { result, ms } = await runBody(STD + body, { effects: think, maxTime });
      expect(result).toEqual({ ok: true, value: "answer" });
      expect(ms).toBeLessThan(maxTime);
    },
  );

  test.for([
    'call("a"); for (;;);',
    'call("a"); await new Promise((go) => setTimeout(go, 50)); for (;;);',
    `call("a"); for (;;) { ${spin(50)} await new Promise((go) => setTimeout(go)) }`,
  ])("runs if the tool computes meanwhile: %s", async (body, { expect }) => {
    const effects = ({ offClock }) => offClock(new Promise(() => {}));
    expect((await errorFrom(STD + body, { effects, maxTime: 300 })).code).toBe("time_limit");
  });

  test.for(['await call("a")', 'env("A")'])(
    "runs during an effect's own work, and after a handler: %s",
    async (body, { expect }) => {
      const effects = ({ offClock }) => offClock(sleep(20)).then(() => new Promise(() => {}));
      expect((await errorFrom(STD + body, { effects, maxTime: 300 })).code).toBe("time_limit");
    },
  );

  test("of a caller stands still with its callee's", async ({ expect }) => {
    const patient = ({ offClock }) => offClock(sleep(5500).then(() => "answer"));
    const effects = (caller) => valueFrom(`${STD} return call("b")`, { caller, effects: patient });
    expect(await valueFrom(`${STD} return call("a")`, { effects, maxTime: 5000 })).toBe("answer");
  });

  test("of a caller runs with its callee's, and ends the callee too", async ({ expect }) => {
    let callee;
    const effects = (caller) => {
      callee = runBody("for (;;);", { caller });
      return callee;
    };
    const error = await errorFrom(`${STD} await call("a")`, { effects, maxTime });
    expect(error).toMatchObject({
      code: "time_limit",
      message: expect.stringContaining("Its tools.call was still under way"),
    });
    expect(errorOf(await callee).code).toBe("aborted");
  });
});
