import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { save } from "./toolbox.js";

/** Saves each tool of a starter pack, as a user's own tool would be. */
export async function installPack(toolbox, pack) {
  const dir = join(import.meta.dirname, "../../toolbox-template/packs", pack);
  for (const entry of readdirSync(dir, { withFileTypes: true })) {
    if (!entry.isDirectory()) continue;
    const read = (file) => readFileSync(join(dir, entry.name, file), "utf8");
    await save(toolbox, entry.name, read("impl.ts"), JSON.parse(read("tool.json")));
  }
}
