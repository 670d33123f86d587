import {
  type Answer,
  asWritten,
  type Case,
  type CaseResult,
  type Dispute,
  excerpt,
  type Json,
  plural,
} from "#core";
import { caseAsRun, describeAnswer, describeExpected } from "#toolbox";
import { labelled } from "../views/layout.js";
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
  const world = Object.entries(result.given ?? {}).flatMap(([kind, part]) =>
    (typeof part === "object" ? Object.entries(part) : [["", part]]).map(
      ([key, value]) => `${kind}${Array.isArray(part) ? "" : ` ${key}`}: ${excerpt(value, 600)}`,
    ),
  );
  show([
    "",
    ...caseView(paint, result),
    ...labelled(
      paint,
      "Imagined",
      world.map((line) => oneLine(line)),
    ),
    "",
  ]);
  const asRun = caseAsRun(result);
  const choices = {
    draft: asRun && `${describeDemand(asRun)}   (the draft)`,
    other: `${describeDemand(result)}   (the tester)`,
    ...OTHERS,
  };
  const choice = await choose("Which is right?", choices, "skip");
  if (choice === "draft" && asRun) return asWritten(asRun);
  if (choice === "other") return asWritten(result);
  const typed = choice === "neither" ? await typedAnswer() : undefined;
  // The person has ruled on the result alone.
  return (
    typed && asWritten({ ...result, throws: undefined, does: undefined, expected: typed.value })
  );
}

function describeDemand({ does, ...ending }: Case): string {
  const count = Object.values(does ?? {}).flatMap((changes) => Object.keys(changes)).length;
  return (
    describeExpected(ending) +
    (does ? `, and ${count ? plural(count, "change") : "no change"}` : "")
  );
}

async function typedAnswer(): Promise<{ value: Json } | undefined> {
  const value = await askJson("The right answer, as JSON");
  return value === undefined ? undefined : { value };
}
