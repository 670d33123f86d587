import type { WriteToolInput } from "#toolbox";
import { REGION } from "./site.js";

/**
 * A tool whose code, purpose and example all carry a mark, so that a mixture of two versions
 * shows. It has an effect, so it runs only while it is approved.
 */
export function markedTool(name: string, mark: number): WriteToolInput {
  const source = `import { env } from "std:env";
export type Request = { quiet?: boolean };
export const permissions = { env: ["REGION"] };
export const run = ({ quiet }: Request) => (quiet ? ${mark} : "${mark} in " + env("REGION"));
`;
  const examples = [{ request: { quiet: true }, expected: mark }];
  return { name, purpose: `Gives ${mark}.`, source, examples, replace: true };
}

/** What a run of that tool gives. */
export function answerOf(mark: number): string {
  return `${mark} in ${REGION}`;
}
