import type { Case, Dispute } from "#core";
import { describeGiven, rulingsOn } from "#toolbox";
import { labelled } from "../views/layout.js";
import { caseView } from "../views/tests.js";
import { oneLine } from "../views/text.js";
import { askJson, choose, paint, show } from "./console.js";

/** Puts each dispute as a plain question. Each answer becomes an example. */
export async function settleDisputes(disputes: readonly Dispute[]): Promise<Case[]> {
  const examples: Case[] = [];
  for (const dispute of disputes) {
    show(["", ...disputeView(dispute)]);
    const right = await ruleOn(dispute);
    if (right) examples.push(right);
  }
  return examples;
}

function disputeView({ request, case: sealed }: Dispute): string[] {
  if (!sealed) return [`For the request ${paint.bold(oneLine(JSON.stringify(request)))}`];
  const world = describeGiven(sealed.given).map((line) => oneLine(line));
  return [...caseView(paint, sealed), ...labelled(paint, "Imagined", world), ""];
}

async function ruleOn(dispute: Dispute): Promise<Case | undefined> {
  const { sides, neither } = rulingsOn(dispute);
  const choices = {
    ...Object.fromEntries(sides.map(({ side, says }) => [side, `${says}   (${side})`])),
    neither: "Neither: I will type it",
    skip: "Leave it open",
  };
  const question = dispute.case ? "Which is right?" : "Which answer is right?";
  const choice = await choose<string>(question, choices, "skip");
  if (choice !== "neither") return sides.find(({ side }) => side === choice)?.example;
  const expected = await askJson("The right answer, as JSON");
  return expected === undefined ? undefined : { ...neither, expected };
}
