import { cpSync } from "node:fs";
import { expect, test } from "vitest";
import { okValue, save, testToolbox } from "../../../test/support/toolbox.js";

/**
 * Tools that release 870bcf2 saved, with `unknown[]` where a type recurs. Never rebuild them. `tree`
 * is recursive, `forwards` returns its result, and `casts` does not check against its exact types.
 */
function flatToolbox() {
  const box = testToolbox();
  cpSync(new URL("fixtures/flat-types", import.meta.url), box.dir, { recursive: true });
  return box;
}

const TREE = "type Result = { name: string; children: Result[] };";

test("tools that were saved with flat types verify, roll back, verify again and run", async () => {
  const box = flatToolbox();
  const signatures = {};
  for (const name of ["tree", "forwards", "casts"]) {
    okValue(await box.verifyTool(name));
    signatures[name] = okValue(await box.rollbackTool(name, 1)).module.signature;
    okValue(await box.verifyTool(name));
  }
  expect(signatures).toEqual({
    tree: `run(request: Request): Result; type Request = { name: string; children: Request[] }; ${TREE}`,
    forwards: `run(request: {}): Promise<Result>; ${TREE}`,
    casts: "run(request: {}): Promise<string[]>",
  });
  expect(okValue(await box.runTool("casts", {}))).toEqual(["a"]);
});

test("a new caller follows the recursion with no cast", async () => {
  const box = flatToolbox();
  okValue(await box.approveTool("tree"));
  const source = `import { call } from "std:tools";
    export const permissions = { tools: ["tree"] };
    export async function run() {
      const tree = await call("tree", { name: "a", children: [{ name: "b", children: [] }] });
      return tree.children.flatMap((child) => child.children.map(({ name }) => name));
    }`;
  await save(box, "names", source);
  okValue(await box.verifyTool("names"));
  expect(okValue(await box.runTool("names", {}))).toEqual(["b"]);
});
