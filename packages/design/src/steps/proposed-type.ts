// When no request type was given, the author's may differ from one draft to the next.
import { sameJson, type TestCase } from "#core";
import { type Candidate, refusalOf } from "#toolbox";
import type { Design } from "../design.js";
import { notesOnLeftOut } from "./write-cases.js";

/** Lets go of the evidence that was gathered for an earlier type. */
export async function followType(design: Design, candidate: Candidate): Promise<void> {
  const { state } = design;
  const [before, now] = [state.proposedSchema, candidate.manifest.requestSchema];
  state.proposedSchema = now;
  if (!before || sameJson(before, now)) return;
  if (design.unrecorded === candidate) {
    Object.assign(state, { generated: undefined, second: undefined, compared: undefined });
  } else if (state.generated) {
    // A person edited the type, and must be able to accept their draft with no model.
    const { fitting, faults } = await sortByFit(candidate, state.generated.cases);
    state.generated.cases = fitting;
    state.generated.notes.push(...notesOnLeftOut(faults));
  }
}

/** Parts the cases whose request fits a draft's type from the faults of the others. */
export async function sortByFit(
  { name, manifest }: Candidate,
  cases: TestCase[],
): Promise<{ fitting: TestCase[]; faults: string[] }> {
  const [fitting, faults]: [TestCase[], string[]] = [[], []];
  for (const one of cases) {
    const refusal = await refusalOf(name, manifest.requestSchema, one.request);
    if (refusal) faults.push(`${one.name}: ${refusal.error.message}`);
    else fitting.push(one);
  }
  return { fitting, faults };
}
