import { temporaryToolbox } from "#toolkiln";
import { examine, type Finding } from "./examine.js";
import { comparePairs, type Pair } from "./pairs.js";
import type { Program } from "./programs.js";

export interface Evaluation {
  findings: Finding[];
  pairs: Pair[];
}

/** Puts every program through the checks, a task at a time. `onTask` is told how many are done. */
export async function evaluate(
  programs: Program[],
  onTask: (done: number, tasks: number) => void,
): Promise<Evaluation> {
  const tasks = [...new Set(programs.map(({ task }) => task))];
  const evaluations: Evaluation[] = [];
  for (const task of tasks) {
    evaluations.push(await evaluateTask(programs.filter((program) => program.task === task)));
    onTask(evaluations.length, tasks.length);
  }
  return {
    findings: evaluations.flatMap(({ findings }) => findings),
    pairs: evaluations.flatMap(({ pairs }) => pairs),
  };
}

async function evaluateTask(programs: Program[]): Promise<Evaluation> {
  // The programs come from a file and are approved unread, so none may have a permission.
  const toolbox = temporaryToolbox({ allow: {}, recordUse: false });
  try {
    const findings: Finding[] = [];
    for (const program of programs) findings.push(await examine(toolbox, program));
    return { findings, pairs: await comparePairs(toolbox, findings) };
  } finally {
    await toolbox.close();
  }
}
