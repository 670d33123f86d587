import { visible } from "#toolkiln";
import { table } from "../table.js";
import { VERDICTS, type Verdict } from "./programs.js";
import type { Share, Summary, Surprise } from "./summary.js";

export function report({ passing, stopped, secondDraft, surprises }: Summary): string {
  const cells = (shares: Record<Verdict, Share>): string[] =>
    VERDICTS.map((verdict) => describeShare(shares[verdict]));
  const checks = table([
    ["", ...VERDICTS],
    ["Saved, and pass every case", ...cells(passing)],
    ...Object.entries(stopped).map(([check, shares]) => [`Stopped by ${check}`, ...cells(shares)]),
  ]);
  const pairs = table([
    ["Right/wrong pairs that a second draft exposes", describeShare(secondDraft.exposed)],
    ["  where both pass the first case", describeShare(secondDraft.exposedPastFirstCase)],
    ["Right/right pairs that it disputes", describeShare(secondDraft.disputed)],
  ]);
  const heading = `Programs whose outcome goes against their verdict: ${surprises.length}`;
  return [checks, pairs, heading, ...surprises.map(describeSurprise)].join("\n\n");
}

function describeShare({ count, of }: Share): string {
  return of === 0 ? "none" : `${count}/${of} (${((100 * count) / of).toFixed(1)}%)`;
}

function describeSurprise({ line, task, model, verdict, cause }: Surprise): string {
  const text = `Line ${line}, ${verdict}: ${task} by ${model}\n${cause}`;
  return visible(text).replaceAll("\n", "\n  ");
}
