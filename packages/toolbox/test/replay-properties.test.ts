import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { approve, pass, pause } from "#toolkiln";
import { startService } from "../../../test/support/service.js";
import { okValue, recorder, save, testToolbox } from "../../../test/support/toolbox.js";
import { interpreter, programs } from "./interpreter.js";

/** Set SEED and RUNS to search further. A failure depends on timing too, so it is not shrunk. */
const seeded = (runs) => ({
  seed: Number(process.env.SEED ?? 12),
  numRuns: Number(process.env.RUNS ?? runs),
  endOnFailure: true,
});
const same = ({ usage, ...outcome }) => outcome;

/** So that a pause has a change behind it, which a faulty resume would make again. */
function betweenChanges(step) {
  const post = { kind: "POST", n: 0 };
  return { kind: "series", n: 0, steps: [post, step, post] };
}

async function interpreters() {
  const { host, seen } = await startService(({ url }) => sleep(Number(url.match(/\?(\d+)/)[1])));
  const box = testToolbox({ record: "full", env: { REGION: "eu" } });
  await save(box, "inner", interpreter(host));
  await save(box, "middle", interpreter(host, "inner"));
  await save(box, "outer", interpreter(host, "middle"));
  let cases = 0;
  return { box, seen, requestFor: (step) => ({ at: `case${++cases}`, step }) };
}

/** Every real effect raises an interrupt, so a replay that raises none has had none. */
async function expectReplayed(box, outcome) {
  okValue(outcome);
  const asked = recorder();
  const again = await box.replayRun(outcome.runId, { onInterrupt: asked, env: { REGION: "us" } });
  expect(same(again)).toEqual(same(outcome));
  expect(asked.seen).toEqual([]);
}

test("any program replays to the same result and logs, with no real effect", async () => {
  const { box, requestFor } = await interpreters();
  await fc.assert(
    fc.asyncProperty(programs, async (step) =>
      expectReplayed(box, await box.runTool("outer", requestFor(step))),
    ),
    seeded(20),
  );
});

test("any program that pauses anywhere repeats no change, and then replays", async () => {
  const { box, seen, requestFor } = await interpreters();
  let pauses = 0;
  await fc.assert(
    fc.asyncProperty(
      fc.noBias(programs.map(betweenChanges)),
      fc.noBias(fc.array(fc.nat(12), { minLength: 1, maxLength: 3 })),
      async (step, points) => {
        let asked = 0;
        const onInterrupt = () => (points.includes(asked++) ? pause() : pass());
        let outcome = await box.runTool("outer", requestFor(step), { durable: true, onInterrupt });
        for (; outcome.error?.code === "paused"; pauses++)
          outcome = await box.resumeRun(outcome.error.details.id, approve(), { onInterrupt });

        const changes = seen
          .filter(({ method }) => method === "POST")
          .map(({ url }) => url.split("?")[0]);
        expect(changes).toEqual([...new Set(changes)]);
        // A write that was repeated would find its own file there.
        expect(JSON.stringify(outcome)).not.toContain("ECHANGED");
        await expectReplayed(box, outcome);
      },
    ),
    seeded(10),
  );
  expect(pauses).toBeGreaterThan(5);
});
