import { join } from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";
import { compile, folderWith, taking } from "./support.js";

/** The names of the files in which tsc finds a fault. */
function faultyFiles(files) {
  const root = folderWith(files);
  const options = {
    strict: true,
    types: [],
    lib: ["lib.es5.d.ts"],
    module: ts.ModuleKind.NodeNext,
  };
  const program = ts.createProgram(
    Object.keys(files).map((name) => join(root, name)),
    options,
  );
  return ts.getPreEmitDiagnostics(program).map(({ file }) => file.fileName.split("/").at(-1));
}

test.each([
  ["{ n: number; kids: T[] }", "{ n: 1, kids: [{ n: 2, kids: [{ n: LEAF, kids: [] }] }] }"],
  ["number | T[] | { [key: string]: T }", "{ a: [{ b: [{ c: LEAF }] }] }"],
  ["[number, ...T[]]", "[1, [2, [3, [LEAF]]]]"],
  ["{ a?: U }; type U = { n?: number; t?: T; u?: U }", "{ a: { u: { t: { a: { n: LEAF } } } } }"],
])("the handle's types hold %s at every depth", async (type, value) => {
  const { files } = await compile(taking("{ value: T }", `type T = ${type};`));
  const using = (leaf) => `import { tool } from "./index.mjs";
    tool({ value: ${value.replace("LEAF", leaf)} });`;
  expect(
    faultyFiles({
      "toolkiln.d.ts":
        'declare module "toolkiln" { type RunOptions = {}; type RunOutcome<T> = T; }',
      "index.d.mts": files["index.d.mts"],
      "right.mts": using("4"),
      "wrong.mts": using('"4"'),
    }),
  ).toEqual(["wrong.mts"]);
});
