import {
  type Answer,
  asWritten,
  type Case,
  type CaseResult,
  type Dispute,
  excerpt,
  type Json,
} from "#core";
import { caseAsRun, describeAnswer, describeExpected } from "#toolbox";
import { caseView } from "../views/tests.js";
import { oneLine } from "../views/text.js";
import { askJson, choose, paint, show } from "./console.js";

const OTHERS = { neither: "Neither: I will type it", skip: "Leave it open" };

/** Puts each dispute as a plain question. Each answer becomes an example. */
export async function settleDisputes(disputes: readonly Dispute[]): Promise<Case[]> {
  const examples: Case[] = [];
  for (const dispute of disputes) {
    const right = await (dispute.case ? ruleOnSealed(dispute.case) : ruleOn(dispute));
    if (right) examples.push(right);
  }
  return examples;
}

async function ruleOn({ request, draft, other, from }: Dispute): Promise<Case | undefined> {
  show(["", `For the request ${paint.bold(oneLine(JSON.stringify(request)))}`]);
  const choices = {
    draft: `${describeAnswer(draft)}   (the draft)`,
    other: `${describeAnswer(other)}   (${from === "tester" ? "the tester" : "a second draft"})`,
    ...OTHERS,
  };
  const choice = await choose("Which answer is right?", choices, "skip");
  const answers: Record<string, Answer | undefined> = { draft, other };
  const right = choice === "neither" ? await typedAnswer() : answers[choice ?? ""];
  const name = `settled: ${excerpt(request, 50)}`;
  return (
    right && { name, request, ...("value" in right ? { expected: right.value } : { throws: "" }) }
  );
}

async function ruleOnSealed(result: CaseResult): Promise<Case | undefined> {
  const world = `In this imagined world: ${oneLine(JSON.stringify(result.given), 2000)}`;
  show(["", ...caseView(paint, result), paint.dim(`  ${world}`)]);
  const asRun = caseAsRun(result);
  const changes = result.does ? ", with the changes in `does`" : "";
  const choices = {
    draft: asRun && "What the draft did",
    other: `${describeExpected(result)}${changes}   (the tester)`,
    ...OTHERS,
  };
  const choice = await choose("Which is right?", choices, "skip");
  if (choice === "draft" && asRun) return asWritten(asRun);
  if (choice === "other") return asWritten(result);
  const typed = choice === "neither" ? await typedAnswer() : undefined;
  return typed && asWritten({ ...result, throws: undefined, expected: typed.value });
}

async function typedAnswer(): Promise<{ value: Json } | undefined> {
  const value = await askJson("The right answer, as JSON");
  return value === undefined ? undefined : { value };
}
