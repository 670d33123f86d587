import type { Evaluation } from "./evaluate.js";
import type { Finding } from "./examine.js";
import type { Pair } from "./pairs.js";
import { type Program, VERDICTS, type Verdict } from "./programs.js";

export interface Share {
  count: number;
  of: number;
}

/** A program on which Toolkiln and the data's verdict disagree. */
export type Surprise = Pick<Program, "line" | "task" | "model" | "verdict"> & { cause: string };

export interface Summary {
  /** Those that save and give every expected result. */
  passing: Record<Verdict, Share>;
  /** What each check stops, together with the compile check. A stopped right one is a false alarm. */
  stopped: Record<string, Record<Verdict, Share>>;
  secondDraft: { exposed: Share; exposedPastFirstCase: Share; disputed: Share };
  surprises: Surprise[];
}

/** Each check, and how many true cases it runs. */
const CHECKS = { compile: 0, "first case": 1, "first two cases": 2, "all cases": Infinity };

export function summarize({ findings, pairs }: Evaluation): Summary {
  const byVerdict = (counts: (finding: Finding) => boolean): Record<Verdict, Share> => {
    const shares = VERDICTS.map((verdict) => {
      const judged = findings.filter(({ program }) => program.verdict === verdict);
      return [verdict, share(judged, counts)];
    });
    return Object.fromEntries(shares);
  };
  const stopped = Object.entries(CHECKS).map(([check, cases]) => [
    check,
    byVerdict((finding) => isStopped(finding, cases)),
  ]);
  return {
    passing: byVerdict(({ outcome }) => outcome === "passed"),
    stopped: Object.fromEntries(stopped),
    secondDraft: summarizePairs(pairs),
    surprises: findings.flatMap(surpriseIn),
  };
}

function isStopped(finding: Finding, cases: number): boolean {
  return finding.outcome === "failed" ? finding.casesPassed < cases : finding.outcome === "refused";
}

function summarizePairs(pairs: Pair[]): Summary["secondDraft"] {
  const differing = (counts: (other: Finding) => boolean): Share =>
    share(
      pairs.filter(({ other }) => counts(other)),
      ({ differ }) => differ,
    );
  const isWrong = ({ program }: Finding): boolean => program.verdict === "wrong";
  return {
    exposed: differing(isWrong),
    exposedPastFirstCase: differing((other) => isWrong(other) && !isStopped(other, 1)),
    disputed: differing((other) => !isWrong(other)),
  };
}

function surpriseIn(finding: Finding): Surprise[] {
  const { line, task, model, verdict } = finding.program;
  if ((finding.outcome === "passed") === (verdict === "right")) return [];
  const cause =
    finding.outcome === "passed"
      ? "It passes the check, and its result equals the expected JSON in every case."
      : finding.cause;
  return [{ line, task, model, verdict, cause }];
}

function share<T>(items: T[], counts: (item: T) => boolean): Share {
  return { count: items.filter(counts).length, of: items.length };
}
