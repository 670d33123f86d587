import { formatDiagnostic } from "./errors.js";
import type { Step, ToolkilnEvent } from "./events.js";
import { cutText, plural } from "./text.js";

const DOING: Record<Step, string | undefined> = {
  draft: "Drafting",
  check: "Checking",
  critique: "Having a review agent read",
  test: "Testing",
  settle: "Getting a second opinion on",
  review: undefined,
  save: undefined,
};

/** A step of making a tool, or a setback in one, in words. Nothing for any other event. */
export function describeProgress(event: ToolkilnEvent): string | undefined {
  switch (event.type) {
    case "step": {
      const { name, step, round = 1, attempt = 1 } = event;
      const counts = [round > 1 && `round ${round}`, attempt > 1 && `try ${attempt}`];
      return DOING[step] && [`${DOING[step]} ${name}`, ...counts.filter(Boolean)].join(", ");
    }
    case "check_failed": {
      const [first = "", ...more] = event.diagnostics.map(formatDiagnostic);
      return cutText(first, 100) + (more.length > 0 ? ` (and ${more.length} more)` : "");
    }
    case "tested": {
      const { failed, cases } = event.report;
      return failed > 0 ? `${failed} of ${plural(cases.length, "case")} failed` : undefined;
    }
    default:
      return undefined;
  }
}
