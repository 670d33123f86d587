// A report's cases as a reviewer is told them, on any screen.
import { type Behaviour, excerpt, type Json, type VersionChanges } from "#core";
import { narrate } from "./narrate.js";
import { describeAnswer, describeFailedCase, thrownText } from "./verdict.js";

/** Such as `For {"id":1} it GETs x.com/1 (200), and gives "Ada"`. */
export function storyOf(request: Json, seen: Partial<Behaviour>): string {
  const { actual, unanswered, did = [] } = seen;
  const acts = did.length > 0 ? `${narrate(seen)}, and ` : "";
  const failure = (message = ""): string =>
    unanswered ? "gets no answer" : `fails: ${thrownText(message)}`;
  const ending =
    actual && "value" in actual
      ? `gives ${describeAnswer(actual)}`
      : failure(actual?.error.message);
  return `For ${excerpt(request, 200)} it ${acts}${ending}`;
}

/** Such as `lines 4, 9-12`. */
export function describeLines(lines: number[]): string {
  const all = new Set(lines);
  const firsts = lines.filter((line) => !all.has(line - 1));
  const lasts = lines.filter((line) => !all.has(line + 1));
  const ranges = firsts.map((first, at) => (first === lasts[at] ? first : `${first}-${lasts[at]}`));
  return `${lines.length > 1 ? "lines" : "line"} ${ranges.join(", ")}`;
}

export function describeChangedCase(changed: VersionChanges["changedCases"][number]): string {
  const { request, before, after } = changed;
  if (changed.case) return describeFailedCase(changed.case);
  return `for ${excerpt(request)}: was ${excerpt(before)}, now ${describeAnswer(after)}`;
}
