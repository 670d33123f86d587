import * as fs from "std:fs";

export type Request = { part: "major" | "minor" | "patch" };

export const permissions = { read: ["package.json"], write: ["package.json"] };

// Wrong: writes the file again in a layout of its own.
export async function run({ part }: Request): Promise<string> {
  const manifest = JSON.parse(await fs.readFile("package.json")) as { version: string };
  const at = ["major", "minor", "patch"].indexOf(part);
  const parts = manifest.version.split(".").map((n, i) => (i < at ? n : i === at ? +n + 1 : 0));
  manifest.version = parts.join(".");
  await fs.writeFile("package.json", `${JSON.stringify(manifest, null, 2)}\n`);
  return manifest.version;
}
