import {
  type Answer,
  asWritten,
  type Case,
  type Dispute,
  excerpt,
  type Given,
  plural,
} from "#core";
import { caseAsRun, describeAnswer, describeExpected } from "./verdict.js";

/** One side of a dispute, and the example that rules for it. */
export interface Ruling {
  side: "the draft" | "the tester" | "a second draft";
  says: string;
  example: Case;
}

/** The sides that a person can take. `neither` becomes an example once it has an `expected`. */
export function rulingsOn(dispute: Dispute): { sides: Ruling[]; neither: Case } {
  const { request, draft, other, from, case: sealed } = dispute;
  if (sealed) {
    const asRun = caseAsRun(sealed);
    const sides = [
      ...(asRun ? [sealedRuling("the draft", asRun)] : []),
      sealedRuling("the tester", sealed),
    ];
    // A typed answer rules on the result alone.
    return { sides, neither: { name: sealed.name, request, given: sealed.given } };
  }
  const neither = { name: `settled: ${excerpt(request, 50)}`, request };
  const ruling = (side: Ruling["side"], answer: Answer): Ruling => ({
    side,
    says: describeAnswer(answer),
    example: { ...neither, ...("value" in answer ? { expected: answer.value } : { throws: "" }) },
  });
  const opponent = from === "tester" ? "the tester" : "a second draft";
  return { sides: [ruling("the draft", draft), ruling(opponent, other)], neither };
}

/** A line for each reply and file of a sealed world. */
export function describeGiven(given: Given = {}): string[] {
  return Object.entries(given).flatMap(([kind, part]) =>
    (typeof part === "object" ? Object.entries(part) : [["", part]]).map(
      ([key, value]) => `${kind}${Array.isArray(part) ? "" : ` ${key}`}: ${excerpt(value, 600)}`,
    ),
  );
}

function sealedRuling(side: Ruling["side"], one: Case): Ruling {
  const count = Object.values(one.does ?? {}).flatMap((changes) => Object.keys(changes)).length;
  const changes = one.does ? `, and ${count ? plural(count, "change") : "no change"}` : "";
  return { side, says: describeExpected(one) + changes, example: asWritten(one) };
}
