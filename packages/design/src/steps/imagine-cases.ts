import {
  type Behaviour,
  type Case,
  type Given,
  isFailure,
  type JsonObject,
  type Message,
  own,
  sameJson,
} from "#core";
import { type Candidate, describeDid, runCases, runSealed } from "#toolbox";
import type { Design } from "../design.js";
import { plausibleRequests } from "../inputs/requests.js";
import { gapsMessage, worldsPrompt } from "../prompts/tester.js";
import { askJson } from "./ask-json.js";
import { casesInReply, NO_CASES, notesOnLeftOut, sortOut } from "./write-cases.js";

/** A tool shows its later effects only once the earlier ones are answered. */
const MOST_TURNS = 3;
const EMPTY_RUNS = 2;

/**
 * Has the tester write sealed cases for a tool with effects, unless it has since the last feedback.
 * It sees what the draft asks for, and never the draft's code or results.
 */
export async function imagineCases(design: Design, candidate: Candidate): Promise<void> {
  const { state } = design;
  const feedback = state.feedback.length;
  // A waiting draft is decided on the evidence that was shown, and with no model.
  if (design.resumed || (state.generated?.feedback === feedback && state.generated.sealed)) return;

  design.begin("test");
  const messages = worldsPrompt(state, candidate.manifest, await wantsOf(design, candidate));
  let written: JsonObject[] = [];
  const notes: string[] = [];
  try {
    for (let turn = 1; ; turn++) {
      const reply = await askJson(design, "tester", messages, (json) =>
        casesInReply(json, turn === 1),
      );
      const before = written;
      written = amended(written, reply ?? []);
      if (turn === MOST_TURNS || sameJson(written, before)) break;
      const gaps = await gapsIn(design, candidate, written);
      if (gaps.length === 0) break;
      const said: Message = { role: "assistant", content: JSON.stringify({ cases: reply }) };
      messages.push(said, { role: "user", content: gapsMessage(gaps) });
    }
    if (written.length === 0) notes.push(NO_CASES);
  } catch (thrown) {
    if (!isFailure(thrown, "model_error", "cost_limit")) throw thrown;
    notes.push(`The tester did not finish its cases. ${thrown.message}`);
  }
  const sorted = await sortOut(candidate, written);
  const { faults } = sorted;
  // Cases from before the feedback may be out of date, but a dispute says more than no case at all.
  const cases =
    written.length === 0 && state.generated?.sealed ? state.generated.cases : sorted.cases;
  state.generated = { cases, feedback, notes: [...notes, ...notesOnLeftOut(faults)], sealed: true };
}

/** What the draft asks of an empty world. */
async function wantsOf({ host, state }: Design, candidate: Candidate): Promise<string[]> {
  const known = state.examples.map(({ request }) => request);
  const requests = [
    ...known,
    ...(await plausibleRequests(candidate.manifest.requestSchema, known)),
  ];
  const asked: string[] = [];
  for (const request of requests.slice(0, EMPTY_RUNS)) {
    const seen = await runSealed(host, candidate, { request });
    const reads = (seen.did ?? []).filter(
      ({ effect }) => effect === "std::read" || effect === "std::env",
    );
    const wants = [...reads.slice(0, 5).map(describeDid), ...(seen.unanswered ?? []).slice(0, 3)];
    if (wants.length > 0) asked.push([`For ${JSON.stringify(request)}:`, ...wants].join("\n"));
  }
  return asked;
}

/** A case that is sent again takes the place of the one of its name. */
function amended(written: JsonObject[], again: JsonObject[]): JsonObject[] {
  const sealed = again.map((one): JsonObject => ({ given: {}, ...one }));
  if (written.length === 0) return sealed;
  return written.map((one) => sealed.find(({ name }) => name === one.name) ?? one);
}

async function gapsIn(
  { host }: Design,
  candidate: Candidate,
  written: JsonObject[],
): Promise<string[]> {
  const { cases, faults } = await sortOut(candidate, written);
  const failed = (await runCases(host, candidate, cases)).cases.filter(
    ({ status }) => status === "failed",
  );
  const lacks = failed.flatMap((result) => {
    const missing = missingFrom(result.given ?? {}, result);
    return missing.length > 0 ? [[`${result.name}:`, ...missing.slice(0, 5)].join("\n")] : [];
  });
  return [...faults, ...lacks];
}

function missingFrom({ env }: Given, { did = [], unanswered = [] }: Partial<Behaviour>): string[] {
  const missed = did.filter(({ effect, target, error }) =>
    effect === "std::env"
      ? own(env, target) === undefined
      : effect === "std::read" && error?.includes("(ENOENT)"),
  );
  return [...unanswered, ...missed.map((one) => `It ${describeDid(one)}.`)];
}

/** What a reviewer must know of the imagined cases. */
export function notesOnWorlds({ manifest }: Candidate, cases: Case[]): string[] {
  if (cases.length === 0)
    return ["The tool has effects, and no case was written for it. Try it before you accept it."];
  const hasService = manifest.effects.some((effect) => /fetch|exec|llm/.test(effect));
  const fails = ({ given: { fetch = [], exec = [], llm = [], call = [] } = {} }: Case): boolean =>
    [...fetch, ...exec, ...llm, ...call].some(({ error }) => error !== undefined) ||
    fetch.some(({ reply }) => (reply?.status ?? 200) >= 400) ||
    exec.some(({ reply }) => reply?.exitCode || reply?.timedOut);
  return [
    "The replies and files in the generated cases were imagined by a model. The real ones may differ.",
    ...(hasService && !cases.some(fails) ? ["In no generated case does a service fail."] : []),
  ];
}
