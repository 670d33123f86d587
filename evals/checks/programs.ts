import { readFile } from "node:fs/promises";
import { type Example, formatIssues, messageOf, normalizeText, validatorFor } from "#core";

export const VERDICTS = ["right", "wrong", "type-error"] as const;

export type Verdict = (typeof VERDICTS)[number];

/** One model's attempt at a task, with the task's true cases and the data's own verdict. */
export interface Program {
  line: number;
  task: string;
  model: string;
  purpose: string;
  request: string;
  source: string;
  cases: [Example, ...Example[]];
  verdict: Verdict;
}

const TEXT = { type: "string" };
const FIELDS = {
  task: TEXT,
  model: TEXT,
  purpose: TEXT,
  request: TEXT,
  source: TEXT,
  cases: {
    type: "array",
    items: { type: "object", required: ["request", "expected"] },
    minItems: 1,
  },
  verdict: { enum: VERDICTS },
};
const PROGRAM = { type: "object", properties: FIELDS, required: Object.keys(FIELDS) };

/** Reads a file with one JSON program on each line. It throws at the first line that is not one. */
export async function readPrograms(path: string): Promise<Program[]> {
  const validate = await validatorFor(PROGRAM);
  const lines = normalizeText(await readFile(path, "utf8")).split("\n");

  const programs = lines.flatMap((text, index): Program[] => {
    if (!text.trim()) return [];
    const line = index + 1;
    try {
      const program = JSON.parse(text);
      const issues = validate(program, "program");
      if (issues.length > 0) throw new Error(formatIssues(issues));
      return [{ ...program, line }];
    } catch (thrown) {
      throw new Error(`Line ${line} of ${path} is not a program: ${messageOf(thrown)}.`);
    }
  });
  if (programs.length === 0) throw new Error(`${path} holds no programs.`);
  return programs;
}
