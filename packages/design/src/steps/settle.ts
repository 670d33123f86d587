import { type CaseResult, type Dispute, sameJson, type TestReport } from "#core";
import { answerOf, type Candidate, runCases } from "#toolbox";
import type { Design } from "../design.js";
import { compareDrafts, sameAnswer } from "../inputs/compare.js";
import { secondDraft } from "./second-draft.js";

/** The failed cases, sorted into those that the author must fix and those that a person must judge. */
export interface Settlement {
  failures: CaseResult[];
  disputes: Dispute[];
}

/**
 * When a generated case fails, either it or the draft is wrong, and a second draft casts the
 * deciding vote. An example is never in doubt.
 */
export async function settle(
  design: Design,
  candidate: Candidate,
  report: TestReport,
): Promise<Settlement> {
  const failed = report.cases.filter(({ status }) => status === "failed");
  const examples = failed.filter(({ origin }) => origin === "example");
  if (failed.length === 0 || examples.length > 0) return { failures: examples, disputes: [] };

  const second = await secondDraft(design, candidate);
  const settlement: Settlement = { failures: [], disputes: [] };
  for (const result of failed) {
    const { request, expected, actual } = result;
    if (second && actual && sameAnswer(actual, await answerOf(design.host, second, request))) {
      settlement.disputes.push({
        request,
        draft: actual,
        other: { value: expected },
        from: "tester",
      });
    } else {
      settlement.failures.push(result);
    }
  }
  return settlement;
}

/** The simplest inputs on which the two drafts differ, less those that an example has settled. */
export async function secondOpinion(
  design: Design,
  candidate: Candidate,
  report: TestReport,
): Promise<{ disputes: Dispute[]; notes: string[] }> {
  const { state } = design;
  if (state.compared?.digest !== candidate.digest) {
    state.compared = { digest: candidate.digest, ...(await compare(design, candidate, report)) };
  }
  const isOpen = ({ request }: Dispute): boolean =>
    !state.examples.some((example) => sameJson(example.request, request));
  return { disputes: state.compared.disputes.filter(isOpen), notes: state.compared.notes };
}

async function compare(
  design: Design,
  candidate: Candidate,
  report: TestReport,
): Promise<{ disputes: Dispute[]; notes: string[] }> {
  const { host, state } = design;
  const without = (reason: string): { disputes: []; notes: string[] } => ({
    disputes: [],
    notes: [`There is no second opinion: ${reason}.`],
  });
  const second = await secondDraft(design, candidate);
  if (!second) return without("no second draft passed the check");
  if ((await runCases(host, second, state.examples)).failed > 0)
    return without("the second draft fails an example");

  design.begin("settle");
  const known = report.cases.map(({ request }) => request);
  return { disputes: await compareDrafts(host, candidate, second, known), notes: [] };
}
