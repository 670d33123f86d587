import assert from "node:assert/strict";
import { once } from "node:events";
import { type ExternalTool, unwrap } from "#core";
import { childrenOf, livingProcesses, until, workersOf } from "./rig/processes.js";
import { dice, type Report, type Setting } from "./rig/scenario.js";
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

/** Of several runs that are all under way, one has its worker killed. */
export function killedWorkers({ seed, quick }: Setting): Promise<Report> {
  const random = dice(seed);
  const rounds = quick ? 1 : 50;
  return withSite(async ({ toolbox }) => {
    const waiting: (() => void)[] = [];
    const gate: ExternalTool = {
      description: "Waits to be opened.",
      requestSchema: { type: "object" },
      run: () => new Promise((resolve) => waiting.push(() => resolve(null))),
    };
    const options = { external: { gate }, maxWorkers: AT_ONCE, ...ACCEPT };
    unwrap(
      await toolbox.writeTool({ name: "waiter", purpose: "Waits.", source: WAITER, ...options }),
    );

    for (let round = 0; round < rounds; round++) {
      const runs = Array.from({ length: AT_ONCE }, (_, n) =>
        toolbox.runTool("waiter", { n }, options),
      );
      await until("every run is under way", () => waiting.length === AT_ONCE);
      const workers = workersOf(process.pid);
      assert.equal(workers.length, AT_ONCE, "Each worker must have a run.");
      process.kill(workers[Math.floor(random() * AT_ONCE)]?.pid as number, "SIGKILL");
      await Promise.race(runs);
      for (const open of waiting.splice(0)) open();

      const ends = (await Promise.all(runs)).map((run, n) =>
        run.ok ? run.value === n : run.error.code,
      );
      assert.deepEqual(
        ends.filter((end) => end !== true),
        ["sandbox_error"],
      );
    }
    const { uses } = unwrap(await toolbox.getTool("waiter")).meta;
    assert.equal(uses, rounds * AT_ONCE);
    return [
      ["workers killed", "runs that failed", "runs beside them that succeeded"],
      [rounds, rounds, uses - rounds],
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
