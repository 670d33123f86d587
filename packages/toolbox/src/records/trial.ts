// What a reviewer can find out about a proposal by running it.
import {
  type CaseResult,
  caseKey,
  Failure,
  type Json,
  type Options,
  type Proposal,
  type Result,
  type RunRecord,
} from "#core";
import { buildCandidate } from "../build/candidate.js";
import { sameDemand } from "../cases/examples.js";
import { runCandidate } from "../run/execute.js";
import { Run, type RunOutcome } from "../run/run.js";
import { getRun } from "./browse.js";
import { caseFromRun } from "./keep.js";
import { replayRun } from "./replay.js";

export interface Trial {
  outcome: RunOutcome;
  /** Makes a sealed case of the run. Absent unless it came to its own end. */
  asCase?(): Promise<CaseResult>;
}

/** Runs the very source that is being shown. Each effect needs a handler's approval. */
export async function tryProposal(
  proposal: Proposal,
  request: Json,
  options: Options,
): Promise<Trial> {
  const { name, purpose, limits, source } = proposal;
  const shared = Object.fromEntries(proposal.shared?.map((one) => [one.file, one.source]) ?? []);
  let asCase: Trial["asCase"];
  const outcome = await Run.frame(
    options,
    async (run) => {
      const { host, recording } = run;
      const candidate = await buildCandidate(host, { name, purpose, limits, shared }, source);
      return runCandidate(run, candidate, request).finally(() => {
        const keeper = recording?.keeper;
        asCase =
          keeper &&
          (async () =>
            unlessKnown(proposal, await caseFromRun(host, candidate, await keeper.kept())));
      });
    },
    { subject: { name, kind: "draft", request, journalled: true } },
  );
  return outcome.ok || outcome.error.code === "tool_error" ? { outcome, asCase } : { outcome };
}

function unlessKnown({ name, tests }: Proposal, made: CaseResult): CaseResult {
  if (tests.cases.some((one) => caseKey(one) === caseKey(made) && sameDemand(one, made)))
    throw new Failure("exists", "The draft has that case already.", { name });
  return made;
}

/** A real run's values are fetched for the reviewer's screen alone: a proposal has only the ids. */
export async function replayOn(
  source: string,
  id: string,
  options: Options,
): Promise<Result<{ was: RunRecord; now: RunOutcome; notes: string[] }>> {
  const was = await getRun(id, options);
  if (!was.ok) return was;
  // A replay whose result is the same says in a note which effects it left out.
  const notes: string[] = [];
  const now = await replayRun(id, {
    ...options,
    source,
    onEvent: (event) => event.type === "note" && notes.push(event.message),
  });
  return { ok: true, value: { was: was.value, now, notes } };
}
