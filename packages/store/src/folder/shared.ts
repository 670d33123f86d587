import { realpathSync } from "node:fs";
import { join } from "node:path";
import { badArgument, isSharedFile, SHARED_FOLDER } from "#core";
import type { SharedModules } from "../store.js";
import { entriesOf, readText, unlessMissing } from "./disk/read.js";

export function sharedModulesIn(root: string): SharedModules {
  return {
    list: async () =>
      entriesOf(join(root, SHARED_FOLDER))
        .map((entry) => `${SHARED_FOLDER}/${entry}`)
        .filter(isSharedFile),
    async read(file) {
      const path = join(root, file);
      // A toolbox may come from anyone, and what is read here can end up in a prompt or a bundle.
      if (unlessMissing(() => realpathSync(path))?.endsWith(".ts") === false)
        throw badArgument(path, `${path} is a link to a file that is not TypeScript. Remove it.`);
      return readText(path);
    },
  };
}
