import { type Answer, type Dispute, type Example, excerpt } from "#core";
import { describeAnswer } from "#toolbox";
import { sideOf } from "../views/proposal.js";
import { oneLine } from "../views/text.js";
import { askJson, choose, paint, show } from "./console.js";

/** What a person's answers add to a design. */
export interface Rulings {
  examples: Example[];
  feedback?: string;
}

/** Puts each dispute as a plain question. Each answer becomes an example. */
export async function settleDisputes(disputes: readonly Dispute[]): Promise<Rulings> {
  const examples: Example[] = [];
  // An example cannot expect an error, so that ruling goes to the author in words.
  const mustFail: string[] = [];
  for (const dispute of disputes) {
    const { request, draft } = dispute;
    const right = await ruleOn(dispute);
    if (right && "value" in right)
      examples.push({ name: `settled: ${excerpt(request, 50)}`, request, expected: right.value });
    else if (right && right !== draft)
      mustFail.push(`For ${JSON.stringify(request)} the tool must throw an error.`);
  }
  return { examples, ...(mustFail.length > 0 && { feedback: mustFail.join("\n") }) };
}

async function ruleOn(dispute: Dispute): Promise<Answer | undefined> {
  const { request, draft, other } = dispute;
  show(["", `For the request ${paint.bold(oneLine(JSON.stringify(request)))}`]);
  const choices = {
    draft: `${describeAnswer(draft)}   (the draft)`,
    other: `${describeAnswer(other)}   (${sideOf(dispute)})`,
    neither: "Neither: I will type it",
    skip: "Leave it open",
  };
  const choice = await choose("Which answer is right?", choices, "skip");
  if (choice !== "neither")
    return choice === "draft" || choice === "other" ? dispute[choice] : undefined;
  const value = await askJson("The right answer, as JSON");
  return value === undefined ? undefined : { value };
}
