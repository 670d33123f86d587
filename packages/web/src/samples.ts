import { mkdir, mkdtemp, readdir, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Failure, invalidArgument, messageOf } from "#core";
import type { Task } from "./wire.js";

const KEPT_MS = 7 * 24 * 3_600_000;

/** Puts uploaded samples in `home`, where a waiting draft can read them again, and gives their paths. */
export async function keepSamples(home: string, samples: Task["samples"] = []): Promise<string[]> {
  if (samples.length === 0) return [];
  for (const { name } of samples)
    if (/^\.*$|[\\/\0]/.test(name)) throw invalidArgument("A sample's name", "a file's name", name);

  const root = join(home, "samples");
  try {
    await mkdir(root, { recursive: true, mode: 0o700 });
    await removeOld(root);
    return await Promise.all(
      samples.map(async ({ name, base64 }) => {
        const path = join(await mkdtemp(join(root, "sample-")), name);
        await writeFile(path, Buffer.from(base64, "base64"));
        return path;
      }),
    );
  } catch (thrown) {
    const message = `The samples could not be stored: ${messageOf(thrown)}.`;
    throw new Failure("io_error", message, { path: root });
  }
}

async function removeOld(root: string): Promise<void> {
  for (const entry of await readdir(root)) {
    const folder = join(root, entry);
    if (Date.now() - (await stat(folder)).mtimeMs > KEPT_MS)
      await rm(folder, { recursive: true, force: true });
  }
}
