// A tool that takes a program as its request, so that a property needs nothing compiled per case.
import fc from "fast-check";
import { tool } from "./sealed-support.js";

const STEP = "type Step = { kind: string; n: number; steps?: Step[] };\n";

/** Each change goes to an address of its own, `at`, so that one that is repeated shows. */
export function interpreter(host, callee) {
  const body = `
  const order: string[] = [];
  const sleep = (ms: number) => new Promise<void>((done) => setTimeout(done, ms));
  const send = async (method: string, at: string, ms: number, signal?: AbortSignal) =>
    (await fetch(\`http://${host}/\${at}?\${ms}&\${Math.random()}&\${Date.now()}\`, { method, signal })).text();

  async function perform({ kind, n, steps = [] }: Step, at: string, signal?: AbortSignal): Promise<unknown> {
    const begin = (inner = signal) => steps.map((step, i) => noted(step, at + "." + i, inner));
    switch (kind) {
      case "GET": case "POST": return send(kind, at, n, signal);
      case "flood": return Promise.all(Array.from({ length: 65 + n }, (_, i) =>
        i % 8 ? stat("none" + i).catch(() => 0).then(() => order.push("s" + i)) : send("POST", at + "." + i, 0, signal)));
      case "write": return writeFile(request.at + "/" + at, String(Math.random()), { ifHash: null });
      case "sleep": return sleep(n);
      case "interval": return new Promise((done) => {
        let left = n;
        const id = setInterval(() => { order.push(at + "@" + Date.now()); if (left-- === 0) done(clearInterval(id)); }, 1);
      });
      case "spin": { let spins = 0; for (const end = Date.now() + (n % 3); Date.now() < end; ) spins++; return spins; }
      case "clock": return [new Date().toISOString(), performance.now()];
      case "chance": return [Math.random(), crypto.randomUUID(), [...crypto.getRandomValues(new Uint8Array(n))]];
      case "env": return env("REGION");
      case "throw": throw new Error(at + " " + Math.random());
      case "all": return Promise.all(begin());
      case "race": return Promise.race(begin());
      case "timeout": return Promise.all(begin(AbortSignal.timeout(n)));
      case "abort": {
        const losers = new AbortController();
        return Promise.race(begin(losers.signal)).finally(() => losers.abort());
      }
      ${callee ? `case "call": return call("${callee}", { at, step: { kind: "all", n, steps } });` : ""}
      default: {
        const values: unknown[] = [];
        for (const [i, step] of steps.entries()) values.push(await noted(step, at + "." + i, signal));
        return values;
      }
    }
  }

  async function noted(step: Step, at: string, signal?: AbortSignal): Promise<unknown> {
    const value = await perform(step, at, signal).catch((error) => [error.name, error.code ?? null, error.message]);
    order.push(at);
    console.log(at, step.kind, Date.now());
    return value ?? null;
  }

  const value = await perform(request.step, request.at);
  return { value, order };`;
  const permissions = { net: [host], read: ["."], write: ["."], env: ["REGION"] };
  const tools = callee && { tools: [callee] };
  return STEP + tool({ ...permissions, ...tools }, body, "{ at: string; step: Step }");
}

const n = fc.nat(6);
const LEAVES = "GET POST POST POST write sleep interval spin clock chance env throw".split(" ");
const leaf = fc.oneof(
  { weight: 30, arbitrary: fc.record({ kind: fc.constantFrom(...LEAVES), n }) },
  { weight: 1, arbitrary: fc.record({ kind: fc.constant("flood"), n }) },
);
const over = (step) =>
  fc.record({
    kind: fc.constantFrom("series", "all", "race", "timeout", "abort", "call"),
    n,
    steps: fc.array(fc.oneof(leaf, step), { minLength: 2, maxLength: 4 }),
  });

export const programs = over(over(over(leaf)));
