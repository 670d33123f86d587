import { readFile, writeFile } from "std:fs";

export type Request = { part: "major" | "minor" | "patch" };

export const permissions = { read: ["package.json"], write: ["package.json"] };

export async function run({ part }: Request): Promise<string> {
  const text = await readFile("package.json");
  const old: string = JSON.parse(text).version;
  const [x, y, z] = old.split(".").map(Number);
  const next = { major: [x + 1, 0, 0], minor: [x, y + 1, 0], patch: [x, y, z + 1] }[part].join(".");
  for (const { index } of text.matchAll(/\d+\.\d+\.\d+/g)) {
    const edited = text.slice(0, index) + text.slice(index).replace(old, next);
    if (JSON.parse(edited).version !== next) continue;
    await writeFile("package.json", edited);
    return next;
  }
  throw new Error("package.json has no version.");
}
