import { spawnSync } from "node:child_process";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { badArgument, normalizeText } from "#core";

/** Opens a file in the person's editor, and returns when that has ended. */
export function editFile(path: string): void {
  const onWindows = process.platform === "win32";
  const editor = process.env.VISUAL || process.env.EDITOR || (onWindows ? "notepad" : "vi");
  // $EDITOR is shell text by convention. The path is not, so it goes in by a variable.
  const command = `${editor} ${onWindows ? '"%TOOLKILN_FILE%"' : '"$TOOLKILN_FILE"'}`;
  const env = { ...process.env, TOOLKILN_FILE: path };
  const { status } = spawnSync(command, {
    shell: true,
    stdio: ["inherit", process.stderr, "inherit"],
    env,
  });
  if (status === 0) return;
  const message = `The editor (${editor}) ended with status ${status}. Set $EDITOR to one that works.`;
  throw badArgument("EDITOR", message);
}

/** What the person writes in their editor. */
export async function composeText(): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), "toolkiln-"));
  try {
    const path = join(folder, "feedback.md");
    await writeFile(path, "");
    editFile(path);
    return normalizeText(await readFile(path, "utf8")).trim();
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
