import { attempt, type Diagnostic, Failure, formatDiagnostic, type Result } from "#core";
import { buildCandidate, type Candidate } from "#toolbox";
import type { Design } from "../design.js";
import { authorPrompt } from "../prompts/author.js";
import { NO_CODE, readAuthorReply } from "./author-reply.js";

const TRIES_A_ROUND = 6;
const MOST_QUESTIONS = 4;
const NO_ANSWER = "Use your judgement.";

/** Has the author do its assignment, if it has one, until the source passes its check. */
export async function writeDraft(design: Design): Promise<Candidate> {
  const { state, host } = design;
  if (!state.assignment) return buildCandidate(host, design.brief, state.source ?? "");

  let diagnostics: Diagnostic[] | undefined;
  while (state.tries < TRIES_A_ROUND) {
    const source = await askAuthor(design);
    state.tries++;
    state.refusal = NO_CODE;
    if (source === undefined) continue;

    state.source = source;
    design.begin("check", state.tries);
    const built = await attempt(() => buildCandidate(host, design.brief, source));
    if (built.ok) {
      state.assignment = undefined;
      design.resumed = false;
      design.unrecorded = built.value;
      return built.value;
    }
    diagnostics = faultsOf(built);
    state.refusal = describeFaults(diagnostics);
    host.emit({ type: "check_failed", name: design.brief.name, diagnostics });
  }
  throw design.giveUp(
    `${TRIES_A_ROUND} tries gave no source that passes the check. The last:\n${state.refusal}`,
    { diagnostics },
  );
}

/** What an author can mend in a failed build. Any other failure ends the design. */
export function faultsOf({ error }: Result<Candidate> & { ok: false }): Diagnostic[] {
  if (error.code === "check_failed") return error.details.diagnostics;
  if (error.code === "too_large") return [{ message: error.message }];
  throw Failure.from(error);
}

export function describeFaults(diagnostics: Diagnostic[]): string {
  const quoted = ({ text }: Diagnostic): string =>
    text ? `\n    ${text.trim().slice(0, 200)}` : "";
  return diagnostics.map((fault) => formatDiagnostic(fault) + quoted(fault)).join("\n");
}

/** The author's next source, once its questions are answered. */
async function askAuthor(design: Design): Promise<string | undefined> {
  const { state, draft } = design;
  for (;;) {
    await answerQuestion(design);
    design.begin("draft", state.tries + 1);
    const mayAsk = state.answers.length < MOST_QUESTIONS;
    const messages = await authorPrompt(design.brief, state, await design.surroundings(), mayAsk);
    const reply = readAuthorReply(await design.complete("author", messages));
    state.question = mayAsk ? reply.question : undefined;
    if (state.question) continue;

    const kind = state.assignment?.kind;
    // A mended draft often comes with no remarks, though its choices stand. Feedback may end them.
    if (reply.assumptions.length > 0 || (kind === "change" && state.tries === 0))
      state.assumptions = reply.assumptions;
    if (kind === "change" && reply.purpose)
      draft.brief = { ...draft.brief, purpose: reply.purpose };
    if (kind !== "fix_findings" || reply.unresolved.length === 0) return reply.code;
    state.unresolved = reply.unresolved;
    return reply.code ?? state.source;
  }
}

async function answerQuestion(design: Design): Promise<void> {
  const { state } = design;
  const { question } = state;
  if (!question) return;
  const { name } = design.brief;
  const given = await design.draft.decide(
    {
      effect: "std::question",
      message: `The author of ${name} asks: ${question}`,
      data: { name, question },
      fallback: "pause",
    },
    design.call,
  );
  const answer = typeof given === "string" ? given.trim() : JSON.stringify(given ?? undefined);
  state.answers.push({ question, answer: answer || NO_ANSWER });
  // What was written without this fact may be wrong.
  Object.assign(state, { question: undefined, second: undefined, compared: undefined });
}
