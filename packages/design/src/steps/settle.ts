import { type Answer, type CaseResult, type Dispute, sameJson, type TestReport } from "#core";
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
 * deciding vote. An imagined world may be wrong too, which only a person can tell. An example is
 * never in doubt.
 */
export async function settle(
  design: Design,
  candidate: Candidate,
  report: TestReport,
): Promise<Settlement> {
  const failed = report.cases.filter(({ status }) => status === "failed");
  const examples = failed.filter(({ origin }) => origin === "example");
  if (failed.length === 0 || examples.length > 0) return { failures: examples, disputes: [] };

  const settlement: Settlement = { failures: [], disputes: [] };
  const second = failed.some(({ given }) => !given) && (await secondDraft(design, candidate));
  for (const result of failed) {
    const { request, given, actual } = result;
    const disputed =
      actual &&
      (given || (second && sameAnswer(actual, await answerOf(design.host, second, request))));
    if (!disputed) settlement.failures.push(result);
    else {
      const answers = { draft: actual, other: answerWanted(result) };
      settlement.disputes.push({
        request,
        ...answers,
        from: "tester",
        ...(given && { case: result }),
      });
    }
  }
  return settlement;
}

function answerWanted({ expected, throws }: CaseResult): Answer {
  if (throws === undefined) return { value: expected };
  return { error: { code: "tool_error", message: throws || "any error" } };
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
