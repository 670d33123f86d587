// Runs a TypeScript program of this repository against the sources:
//   node scripts/run.mjs evals/search/main.ts args...
// The bundle stays inside the repository, so that packages and imports such as #dist/* resolve.
import { join, parse, relative, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";

const [entry] = process.argv.splice(2, 1);
if (!entry) {
  console.error("Usage: node scripts/run.mjs <program.ts> [arguments...]");
  process.exit(2);
}

const root = fileURLToPath(new URL("..", import.meta.url));
const { dir, name } = parse(relative(root, resolve(entry)));
const outdir = join(root, ".run", `${dir}-${name}`.replace(/\W+/g, "-"));

await build({
  entryPoints: { main: resolve(entry) },
  outdir,
  bundle: true,
  // As in dist/, a dynamic import stays one, and loads its packages only when it is reached.
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  packages: "external",
  conditions: ["toolkiln-source"],
  sourcemap: true,
}).catch(() => process.exit(1));

process.setSourceMapsEnabled(true);
process.argv[1] = resolve(entry);
await import(pathToFileURL(join(outdir, "main.js")).href);
