import { glob, readFile, remove, writeFile } from "std:fs";

export type Request = { before: string };

export const permissions = { read: ["logs"], write: ["logs", "archive"] };

// Wrong: overwrites what is already in the archive.
export async function run({ before }: Request) {
  const names = (await glob("logs/????-??-??.log")).map((path) => path.slice(5));
  const moved = names.filter((name) => name < before);
  for (const name of moved) {
    await writeFile(`archive/${name.slice(0, 7)}/${name}`, await readFile(`logs/${name}`));
    await remove(`logs/${name}`);
  }
  return { moved, skipped: [] as string[] };
}
