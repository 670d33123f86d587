import { glob, readFile } from "std:fs";

export type Request = { dir: string };

export const permissions = { read: ["."] };

// Wrong: does not look into subfolders.
export async function run({ dir }: Request) {
  const tasks = [];
  for (const path of await glob(`${dir}/*.md`)) {
    for (const [index, line] of (await readFile(path)).split("\n").entries()) {
      const text = /^\s*- \[ \] (.*)/.exec(line)?.[1].trim();
      if (text) tasks.push({ path, line: index + 1, text });
    }
  }
  return tasks;
}
