import { unwrap } from "#core";
import { atMost, type Finding, under, type Verdict } from "../harness/findings.js";
import { installPeers, PEERS, type Peer, runsHere } from "../harness/peers.js";
import { assertUses, placeOf, temporaryToolbox } from "../harness/product.js";
import { SMALL_TOOL } from "../harness/small-tool.js";
import { closing, TaskProcess } from "../harness/task-process.js";
import { type Contestant, inTurn } from "../harness/timing.js";
import type { Runner } from "../tasks/runners.js";

/** Long batches, so that a worker gets no pause in which to prepare its next context unseen. */
const PLAN = { rounds: 15, batch: 200, warmUp: 3 };

export function measure(): Promise<Finding[]> {
  const all = Object.keys(PEERS) as Peer[];
  const peers = all.filter(runsHere);
  installPeers(peers);

  return closing(temporaryToolbox(), async (toolbox) => {
    unwrap(await toolbox.writeTool(SMALL_TOOL));
    const processes: TaskProcess[] = [];
    const enter = (runner: Runner, label: string): Contestant => {
      const own = new TaskProcess(
        runner === "toolkiln" ? [] : ["--no-node-snapshot", "--no-warnings"],
      );
      processes.push(own);
      return { label, sample: (count) => own.call("timeRuns", runner, placeOf(toolbox), count) };
    };
    const series = await inTurn(
      [
        enter("toolkiln", "runTool"),
        enter("isolate", "a bare isolate"),
        ...peers.map((peer) => enter(peer, `${peer} ${PEERS[peer].version}`)),
      ],
      PLAN,
    ).finally(() => Promise.all(processes.map((own) => own.close())));
    await assertUses(toolbox, (PLAN.warmUp + PLAN.rounds) * PLAN.batch);

    const [ours, isolate, ...others] = series;
    const verdicts = [
      atMost(0.6, "ratio to a bare isolate", ours.median / isolate.median),
      ...others.map(({ label, median }) => under(1, `ratio to ${label}`, ours.median / median)),
      ...all.filter((peer) => !runsHere(peer)).map(skipped),
    ];
    return [{ work: "a small tool, warm, back to back", series, verdicts }];
  });
}

function skipped(peer: Peer): Verdict {
  return { label: `ratio to ${peer}`, skipped: `needs Node ${PEERS[peer].leastNode} or later` };
}
