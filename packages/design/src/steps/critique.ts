import { isRecord } from "#core";
import type { Candidate } from "#toolbox";
import type { Design } from "../design.js";
import { reviewerPrompt } from "../prompts/reviewer.js";
import { assign, type Critique, type DesignState } from "../state.js";
import { askJson } from "./ask-json.js";

const UNREAD = {
  blocking: [],
  notes: ["The review agent's replies could not be read, so it has not reviewed this draft."],
};

/** Has the review agent read this source, unless it has. */
export async function critique(design: Design, candidate: Candidate): Promise<void> {
  const { state } = design;
  const source = candidate.files["impl.ts"];
  if (state.critique?.source === source) return;

  design.begin("critique");
  const messages = reviewerPrompt(state, candidate.files, (await design.surroundings()).similar);
  state.critique = {
    source,
    ...((await askJson(design, "reviewer", messages, findingsIn)) ?? UNREAD),
  };
}

/** Blocking findings go back to the author once. Those that are raised again reach the person. */
export function sendBackFindings(state: DesignState): boolean {
  const findings = state.critique?.blocking ?? [];
  if (findings.length === 0 || state.sentBack) return false;
  // The agent reads the answer even if the source is unchanged, as the author may have persuaded it.
  Object.assign(state, { sentBack: findings, critique: undefined });
  assign(state, { kind: "fix_findings", findings });
  return true;
}

function findingsIn(json: unknown): Omit<Critique, "source"> | undefined {
  if (!isRecord(json) || !("blocking" in json || "notes" in json)) return undefined;
  const texts = (found: unknown): string[] =>
    [found || []].flat().map((item) => (typeof item === "string" ? item : JSON.stringify(item)));
  return { blocking: texts(json.blocking), notes: texts(json.notes) };
}
