// Where the imports of packages lead.
import { builtinModules, isBuiltin } from "node:module";
import { context, type Plugin, type PluginBuild } from "esbuild";
import { NODE_STAND_INS } from "#core";
import { packageNameOf } from "../packages.js";
import { OPTIONS } from "./esbuild.js";
import type { Owners } from "./owners.js";
import { PACKAGE_ENTRY } from "./package-entry.js";

const OF_NODE = new RegExp(`^(node:.+|${builtinModules.join("|")})$`);
const STAND_INS: readonly string[] = NODE_STAND_INS;

/**
 * Leaves Node's modules to the sandbox. It has stand-ins for some. An `import` of any other fails
 * the build, but a `require` may never be reached: that is added to `lacks`, and throws if it is.
 */
export function nodeModules(owners: Owners, lacks: Set<string>): Plugin {
  const setup: Plugin["setup"] = (build) => {
    build.onResolve({ filter: /^std:node$/ }, ({ path, importer }) =>
      importer.endsWith(PACKAGE_ENTRY) ? { path, external: true } : undefined,
    );
    build.onResolve(
      { filter: OF_NODE },
      async ({ path, importer, resolveDir, kind, pluginData }) => {
        // The tool itself may import a package that has the name of one.
        const owner = owners.ownerOf(importer);
        if (!owner || pluginData) return undefined;
        const name = path.replace(/^node:/, "");
        const external = { path: `node:${name}`, external: true };
        if (STAND_INS.includes(name)) return external;
        if (kind === "import-statement") return undefined;
        // A `browser` field may leave it out, or name a package in its place.
        const { errors } = await build.resolve(path, {
          importer,
          resolveDir,
          kind,
          pluginData: true,
        });
        if (errors.length === 0) return undefined;
        lacks.add(`${owner.name}\nNode's ${name}`);
        return external;
      },
    );
    build.onLoad({ filter: /./, namespace: "file" }, ({ path }) => owners.refusalOf(path));
  };
  return { name: "node-modules", setup };
}

/** Has the named packages resolved as if they had no build for browsers. */
export function nodeBuilds(owners: Owners, names: string[]): Plugin {
  const setup: Plugin["setup"] = async (build) => {
    // A build has one platform, so another is kept open only to be asked.
    let neutral: PluginBuild | undefined;
    const keep = (given: PluginBuild): void => {
      neutral = given;
    };
    const opened = await context({
      absWorkingDir: owners.folder,
      tsconfigRaw: "{}",
      logLevel: "silent",
      platform: "neutral",
      mainFields: ["module", "main"],
      conditions: OPTIONS.conditions,
      plugins: [{ name: "resolver", setup: keep }],
    });
    build.onDispose(() => void opened.dispose());
    build.onResolve({ filter: /./ }, async ({ path, importer, resolveDir, kind }) => {
      const ends = [packageNameOf(path), owners.ownerOf(importer)?.name];
      if (isBuiltin(path) || !names.some((name) => ends.includes(name))) return undefined;
      const found = await neutral?.resolve(path, { importer, resolveDir, kind });
      return found?.path ? { path: found.path, sideEffects: found.sideEffects } : undefined;
    });
  };
  return { name: "node-builds", setup };
}
