import { unwrap } from "#core";
import { atMost, type Finding, under } from "../harness/findings.js";
import {
  installPeers,
  labelOf,
  PEER_FLAGS,
  PEERS,
  type Peer,
  runsHere,
  skipped,
} from "../harness/peers.js";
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
  installPeers();

  return closing(temporaryToolbox(), async (toolbox) => {
    unwrap(await toolbox.writeTool(SMALL_TOOL));
    const processes: TaskProcess[] = [];
    const enter = (runner: Runner, label: string): Contestant => {
      const own = new TaskProcess(runner === "toolkiln" ? [] : PEER_FLAGS);
      processes.push(own);
      return { label, sample: (count) => own.call("timeRuns", runner, placeOf(toolbox), count) };
    };
    const series = await inTurn(
      [
        enter("toolkiln", "runTool"),
        enter("isolate", "a bare isolate"),
        ...peers.map((peer) => enter(peer, labelOf(peer))),
      ],
      PLAN,
    ).finally(() => Promise.all(processes.map((own) => own.close())));
    await assertUses(toolbox, (PLAN.warmUp + PLAN.rounds) * PLAN.batch);

    const [ours, isolate, ...others] = series;
    const verdicts = [
      atMost(0.45, "ratio to a bare isolate", ours.median / isolate.median),
      ...others.map(({ label, median }) => under(1, `ratio to ${label}`, ours.median / median)),
      ...all.filter((peer) => !runsHere(peer)).map(skipped),
    ];
    return [{ work: "a one-line tool, warm, back to back", series, verdicts }];
  });
}
