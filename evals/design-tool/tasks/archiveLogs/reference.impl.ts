import { list, mkdir, move, stat } from "std:fs";

export type Request = { before: string };

export const permissions = { read: ["logs", "archive"], write: ["logs", "archive"] };

export async function run({ before }: Request): Promise<{ moved: string[]; skipped: string[] }> {
  const moved: string[] = [];
  const skipped: string[] = [];
  for (const { name, type } of await list("logs")) {
    if (type !== "file" || !/^\d{4}-\d\d-\d\d\.log$/.test(name) || name >= before) continue;
    const folder = `archive/${name.slice(0, 7)}`;
    if (await stat(`${folder}/${name}`)) {
      skipped.push(name);
      continue;
    }
    await mkdir(folder);
    await move(`logs/${name}`, `${folder}/${name}`);
    moved.push(name);
  }
  return { moved, skipped };
}
