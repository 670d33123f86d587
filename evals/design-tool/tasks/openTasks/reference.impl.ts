import { grep } from "std:fs";

export type Request = { dir: string };

export const permissions = { read: ["."] };

export async function run({
  dir,
}: Request): Promise<{ path: string; line: number; text: string }[]> {
  const found = await grep("^\\s*- \\[ \\] ", { dir, glob: "**/*.md" });
  return found.map(({ path, line, text }) => ({ path, line, text: text.trim().slice(5).trim() }));
}
