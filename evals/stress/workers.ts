import assert from "node:assert/strict";
import { once } from "node:events";
import { type ExternalTool, unwrap } from "#core";
import { childrenOf, livingProcesses, until, workersOf } from "./rig/processes.js";
import type { Report, Setting } from "./rig/scenario.js";
import { ACCEPT, withSite } from "./rig/site.js";

const AT_ONCE = 3;

const WAITER = `import { call } from "std:tools";
export type Request = { n: number };
export const permissions = { tools: ["gate"] };
export async function run({ n }: Request) {
  await call("gate", {});
  return n;
}`;

/** What a tool is doing when its host dies. Each first asks for an effect, which the host announces. */
const BUSY = {
  computing: "for (;;);",
  "asking for effects": 'for (;;) env("REGION");',
  waiting: "await new Promise(() => {});",
};

/** Several runs are all waiting for a call, and their worker is killed. */
export function killedWorkers({ quick }: Setting): Promise<Report> {
  const rounds = quick ? 1 : 50;
  return withSite(async ({ toolbox }) => {
    const waiting: (() => void)[] = [];
    const gate: ExternalTool = {
      description: "Waits to be opened.",
      requestSchema: { type: "object" },
      run: () => new Promise((resolve) => waiting.push(() => resolve(null))),
    };
    const options = { external: { gate }, maxWorkers: 1, ...ACCEPT };
    unwrap(
      await toolbox.writeTool({ name: "waiter", purpose: "Waits.", source: WAITER, ...options }),
    );

    for (let round = 0; round < rounds; round++) {
      const numbers = Array.from({ length: AT_ONCE }, (_, n) => n);
      const runs = numbers.map((n) => toolbox.runTool("waiter", { n }, options));
      await until("every run is under way", () => waiting.length === AT_ONCE);
      for (const { pid } of workersOf(process.pid)) process.kill(pid, "SIGKILL");
      await until("the worker is gone", () => workersOf(process.pid).length === 0);
      for (const open of waiting.splice(0)) open();

      assert.deepEqual((await Promise.all(runs)).map(unwrap), numbers);
      assert.deepEqual(waiting, [], "A call was made again.");
    }
    const { uses } = unwrap(await toolbox.getTool("waiter")).meta;
    assert.equal(uses, rounds * AT_ONCE);
    return [
      ["workers killed", "runs in them that succeeded"],
      [rounds, uses],
    ];
  });
}

/** A host is killed in mid-run. Neither its workers nor its bundler may outlive it. */
export function killedHosts({ quick }: Setting): Promise<Report> {
  const rounds = quick ? 1 : 10;
  return withSite(async ({ startHost }) => {
    const report: Report = [
      ["the tool was", "hosts killed", "their processes", "all gone within (ms)"],
    ];
    for (const [doing, statement] of Object.entries(BUSY)) {
      const source = `import { env } from "std:env";
export type Request = {};
export const permissions = { env: ["REGION"] };
export async function run(): Promise<void> { env("REGION"); ${statement} }`;
      let [processes, longest] = [0, 0];
      for (let round = 0; round < rounds; round++) {
        const host = await startHost();
        unwrap(
          await host.ask("save", { name: "busy", purpose: "Never ends.", source, replace: true }),
        );
        const cutShort = assert.rejects(host.ask("run", "busy"), /SIGKILL/);
        await Promise.race([once(host.interrupts, "std::env"), cutShort]);
        assert.notDeepEqual(workersOf(host.pid), []);
        const children = childrenOf(host.pid).map(({ pid }) => pid);

        const start = performance.now();
        await host.kill();
        await until(
          "its processes are gone",
          () => !livingProcesses().some(({ pid }) => children.includes(pid)),
        );
        longest = Math.max(longest, performance.now() - start);
        processes += children.length;
        await cutShort;
      }
      report.push([doing, rounds, processes, Math.ceil(longest)]);
    }
    return report;
  });
}
