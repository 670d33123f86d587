import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** Writes each text to out/<text>.txt, and counts those that it was allowed to. */
export const WRITER = `import { writeFile } from "std:fs";
export const permissions = { write: ["out/**"] };
export type Request = { texts: string[] };
export async function run({ texts }: Request): Promise<number> {
  for (const text of texts) await writeFile(\`out/\${text}.txt\`, text);
  return texts.length;
}
`;

export const SEALED = { name: "sealed", request: { texts: ["s"] }, given: {}, expected: 1 };
export const REAL = { name: "real", request: { texts: ["r"] }, expected: 1 };

/** Writes text, or anything else as JSON. */
export function put(folder, file, content) {
  const path = join(folder, file);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
}
