import type { Answer, Json } from "#core";
import { PATIENCE_MS, plausibleRequests, sameAnswer } from "#design";
import type { Toolbox } from "#toolkiln";
import { type Finding, runOnce, type Saved } from "./examine.js";

type Draft = Finding & Saved;

/** A right program, another for the same task, and whether a second opinion would part them. */
export interface Pair {
  other: Draft;
  differ: boolean;
}

/**
 * Compares each right program of one task with each other right or wrong one. The requests and
 * the comparison are the design loop's, but a program answers a request once for all of its pairs.
 */
export async function comparePairs(toolbox: Toolbox, findings: Finding[]): Promise<Pair[]> {
  const drafts = findings.filter((finding) => finding.outcome !== "refused");
  const right = drafts.filter(({ program }) => program.verdict === "right");
  const wrong = drafts.filter(({ program }) => program.verdict === "wrong");
  const answer = remembering(toolbox);

  const pairs: Pair[] = [];
  for (const [index, first] of right.entries()) {
    const requests = await plausibleRequests(first.requestSchema, [first.program.cases[0].request]);
    const differsFrom = async (other: Draft): Promise<boolean> => {
      for (const request of requests) {
        if (!sameAnswer(await answer(first, request), await answer(other, request))) return true;
      }
      return false;
    };
    for (const other of [...right.slice(index + 1), ...wrong])
      pairs.push({ other, differ: await differsFrom(other) });
  }
  return pairs;
}

function remembering(toolbox: Toolbox): (draft: Draft, request: Json) => Promise<Answer> {
  const answers = new Map<string, Promise<Answer>>();
  return ({ name }, request) => {
    const key = JSON.stringify([name, request]);
    const answer = answers.get(key) ?? runOnce(toolbox, name, request, PATIENCE_MS);
    answers.set(key, answer);
    return answer;
  };
}
