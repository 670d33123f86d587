import { attempt } from "#core";
import { buildCandidate, type Candidate } from "#toolbox";
import type { Design } from "../design.js";
import { secondAuthorPrompt } from "../prompts/second-author.js";
import { typesOf } from "../prompts/sections.js";
import { NO_CODE, readAuthorReply } from "./author-reply.js";
import { describeFaults, faultsOf } from "./draft.js";
import { isTestable } from "./write-cases.js";

/** Fewer than the first author gets: a design can do without a second draft. */
const TRIES = 3;

/** An implementation by an author who has not seen the first. It is written once, and kept. */
export async function secondDraft(
  design: Design,
  first: Candidate,
): Promise<Candidate | undefined> {
  const { state, host } = design;
  const types = typesOf(first.manifest);
  // One type expression cannot recur, so a recursive type is given only by the prompt.
  const request = types.request === first.manifest.request ? types.request : undefined;
  const brief = { ...design.brief, request };
  const build = (source: string): Promise<Candidate> => buildCandidate(host, brief, source);

  if (state.second !== undefined) {
    const { second } = state;
    const kept = second === null ? undefined : await attempt(() => build(second));
    return kept?.ok ? kept.value : undefined;
  }

  let retry: { source?: string; refusal: string } | undefined;
  for (let tries = 1; tries <= TRIES; tries++) {
    design.begin("settle", tries);
    const reply = await design.complete("author", secondAuthorPrompt(state, types, retry));
    const source = reply.truncated ? undefined : readAuthorReply(reply).code;
    retry = { source, refusal: NO_CODE };
    if (source === undefined) continue;

    const built = await attempt(() => build(source));
    if (built.ok && isTestable(built.value)) {
      state.second = source;
      return built.value;
    }
    retry.refusal = built.ok
      ? "It has effects or uses randomness."
      : describeFaults(faultsOf(built));
  }
  state.second = null;
  return undefined;
}
