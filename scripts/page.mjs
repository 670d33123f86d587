// Builds the workbench page, and the schemas of its API.
import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { build } from "esbuild";
import { createGenerator } from "ts-json-schema-generator";

const SAFE_JSX = resolve("packages/page/src/jsx-runtime.ts");

/** Every element, a library's too, is made by our runtime, which makes unseen characters show. */
const safeText = {
  name: "safe-text",
  setup: ({ onResolve }) =>
    onResolve({ filter: /^react\/jsx-runtime$/ }, ({ importer }) =>
      importer === SAFE_JSX ? undefined : { path: SAFE_JSX },
    ),
};

export function buildPage(options) {
  return build({
    ...options,
    entryPoints: ["packages/page/src/main.tsx", "packages/page/src/icon.svg"],
    outdir: "dist/page",
    format: "esm",
    splitting: true,
    minify: true,
    target: "es2022",
    jsx: "automatic",
    loader: { ".svg": "copy" },
    legalComments: "none",
    plugins: [safeText],
  });
}

export function writeApiSchemas() {
  const config = { path: "packages/web/src/wire.ts", tsconfig: "tsconfig.json" };
  const generated = createGenerator({ ...config, skipTypeCheck: true }).createSchema("*");
  // OpenAPI allows only plain names, and a generic type's is like `Answer<Json>`.
  const plain = (name) => decodeURIComponent(name).replace(/\W/g, "");
  const { Api, ...definitions } = JSON.parse(JSON.stringify(generated.definitions), (key, value) =>
    key === "$ref" ? value.replace(/[^/]+$/, plain) : value,
  );
  const mapEntries = (record, change) => Object.fromEntries(Object.entries(record).map(change));
  const schemas = {
    operations: mapEntries(Api.properties, ([name, { description, properties }]) => {
      const named = definitions[properties.query?.$ref?.split("/").at(-1)];
      return [name, { summary: description, ...properties, query: named ?? properties.query }];
    }),
    definitions: mapEntries(definitions, ([name, schema]) => [plain(name), schema]),
  };
  writeFileSync("dist/api.json", JSON.stringify(schemas));
}
