import { type Answer, type Dispute, type Json, sameJson } from "#core";
import { answerOf, type Candidate, type Host } from "#toolbox";
import { plausibleRequests } from "./requests.js";

const MOST_DISPUTES = 3;
/** Generated requests are small, so a draft that takes this long over one is not going to end. */
export const PATIENCE_MS = 1000;

/** Two errors agree however they are worded, and two numbers if only float rounding parts them. */
export function sameAnswer(a: Answer, b: Answer): boolean {
  if ("error" in a || "error" in b) return "error" in a && "error" in b;
  return sameJson(rounded(a.value), rounded(b.value));
}

function rounded(value: Json): Json {
  return JSON.parse(JSON.stringify(value), (_key, member) =>
    typeof member === "number" && !Number.isSafeInteger(member)
      ? Number(member.toPrecision(12))
      : member,
  );
}

/** Runs two drafts on requests like the known ones, and gives the simplest on which they differ. */
export async function compareDrafts(
  host: Host,
  first: Candidate,
  second: Candidate,
  known: readonly Json[],
): Promise<Dispute[]> {
  const disputes: Dispute[] = [];
  for (const request of await plausibleRequests(
    first.manifest.requestSchema,
    known,
    host.options.signal,
  )) {
    const [draft, other] = await Promise.all([
      answerOf(host, first, request, PATIENCE_MS),
      answerOf(host, second, request, PATIENCE_MS),
    ]);
    if (!sameAnswer(draft, other)) disputes.push({ request, draft, other, from: "second_draft" });
    if (disputes.length === MOST_DISPUTES) break;
  }
  return disputes;
}
