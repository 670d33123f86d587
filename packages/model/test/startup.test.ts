import { build } from "esbuild";
import { expect, test } from "vitest";

test("importing the door loads no client, price table or subprocess module", async () => {
  const { metafile } = await build({
    entryPoints: ["packages/model/index.ts"],
    conditions: ["toolkiln-source"],
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
    splitting: true,
    outdir: "unwritten",
    write: false,
    metafile: true,
  });
  const loadedBy = (file: string): string[] =>
    metafile.outputs[file].imports
      .filter(({ kind }) => kind === "import-statement")
      .flatMap(({ path, external }) => (external ? [path] : loadedBy(path)));
  const heavy = /openai|undici|genai-prices|child_process|signal-exit/;
  expect(loadedBy("unwritten/index.js").join()).not.toMatch(heavy);
  expect(Object.keys(metafile.outputs).flatMap(loadedBy).join()).toMatch(heavy);
});
