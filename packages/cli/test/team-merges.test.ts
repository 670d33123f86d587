import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { toolkiln } from "../../../test/support/cli.js";
import { errorOf, okValue, save, testToolbox } from "../../../test/support/toolbox.js";
import { edit, GIT, shownOnApproving, sum, teammate } from "./team-support.js";

const change = (box, source, more) =>
  box.writeTool({ name: "sum", replace: true, source, ...more });

/** Bob's clone, in the middle of pulling Ann's change over his own. */
async function merging(style, byAnn, byBob) {
  const ann = await teammate();
  await save(ann, "sum", sum(1, 2), { maxCost: 3 });
  edit(ann, "sum/meta.json", (text) => text.replace(/\n}\n$/, ',\n  "owner": "ann"\n}\n'));
  ann.commit();
  const bob = await teammate(ann);
  await byAnn(ann);
  ann.commit();
  await byBob(bob);
  bob.commit();
  expect(bob.git("-c", `merge.conflictStyle=${style}`, "pull")).toContain("CONFLICT");
  return bob;
}

test.for(["merge", "diff3", "zdiff3"])(
  "approve rebuilds after a %s, with CRLF",
  GIT,
  async (style) => {
    const bob = await merging(
      style,
      async (ann) => {
        await change(ann, sum(10, 2), { maxTime: "9s" });
        await change(ann, sum(100, 2));
      },
      (bob) => change(bob, sum(1, 20)),
    );
    for (const file of readdirSync(join(bob.dir, "sum")))
      edit(bob, `sum/${file}`, (text) => text.replaceAll("\n", "\r\n"));
    for (const result of [await bob.runTool("sum"), await bob.verifyTool("sum")])
      expect(errorOf(result, "broken").message).toMatch(
        /A merge left conflict markers in .*meta\.json/,
      );

    expect(await shownOnApproving(bob, "sum")).toMatchObject({
      previous: sum(1, 20),
      source: sum(100, 20),
    });
    expect(okValue(await bob.verifyTool("sum")).meta).toMatchObject({
      version: 4,
      purpose: "The sum tool.",
      maxTime: 9000,
      maxCost: 3,
      owner: "ann",
    });
    expect(okValue(await bob.runTool("sum"))).toBe(120);
  },
);

test.for(["diff3", "zdiff3"])(
  "the base of a %s tells who changed the purpose",
  GIT,
  async (style) => {
    const bob = await merging(
      style,
      (ann) => change(ann, sum(10, 2), { purpose: "Adds." }),
      (bob) => change(bob, sum(1, 20)),
    );
    expect(okValue(await bob.approveTool("sum")).meta).toMatchObject({
      version: 3,
      purpose: "Adds.",
    });
  },
);

test("fields on which the sides differ are named, and left to a person", GIT, async () => {
  const bob = await merging(
    "merge",
    async (ann) => {
      await change(ann, undefined, { maxTime: "9s" });
      edit(ann, "sum/meta.json", (text) => text.replace('"ann"', '"cy"'));
    },
    async (bob) => {
      await change(bob, undefined, { maxTime: "7s" });
      edit(bob, "sum/meta.json", (text) => text.replace('"ann"', '"bob"'));
    },
  );
  expect(errorOf(await bob.approveTool("sum"), "broken").message).toContain(
    'differ on "maxTime" (7000 or 9000) and "owner" ("bob" or "cy"). Edit',
  );
  expect((await toolkiln(bob, ["list"])).stdout).toContain("[broken by a merge]");
  edit(bob, "sum/meta.json", (text) => text.replace(": 7000", ": 9000").replace('"cy"', '"bob"'));
  expect(okValue(await bob.approveTool("sum")).meta).toMatchObject({ maxTime: 9000, owner: "bob" });
  okValue(await bob.verifyTool("sum"));
});

test("markers in impl.ts or the cases are named by file and line", GIT, async () => {
  const giving = (first) => (box) =>
    change(box, sum(first, 2), { examples: [{ request: {}, expected: first + 2 }] });
  const bob = await merging("merge", giving(5), giving(6));
  expect(errorOf(await bob.runTool("sum"), "broken").message).toMatch(
    /Settle impl\.ts at line 2 and tool\.test\.json at line \d+\./,
  );
  expect(errorOf(await bob.approveTool("sum"), "broken").message).toContain("impl.ts, at line 2.");
  bob.git("checkout", "--theirs", "tools/sum/impl.ts");
  expect((await bob.approveTool("sum")).error.message).toMatch(
    /tool\.test\.json.*line \d+ .*merge/,
  );
  bob.git("checkout", "--theirs", "tools/sum/tool.test.json");
  okValue(await bob.approveTool("sum"));
  expect(okValue(await bob.runTool("sum"))).toBe(7);
});

test("a schema that a merge has left lopsided does not stop the rebuild", async () => {
  const box = testToolbox();
  await save(box, "sum", sum(1, 2), { maxMemory: 64 });
  const conflict = '<<<<<<<<< a\n    "allOf": [{\n=========\n>>>>>>>>> b\n';
  edit(box, "sum/meta.json", (text) => text.replace('"requestSchema": {\n', `$&${conflict}`));
  expect(okValue(await box.approveTool("sum")).meta).toMatchObject({ version: 2, maxMemory: 64 });
});

test("markers that compile are refused, unless they were approved as the tool's own text", async () => {
  const box = testToolbox();
  const comment = "/*\n<<<<<<< a\n=======\n>>>>>>> b\n*/\n";
  await save(box, "sum", sum(1, 2));
  edit(box, "sum/impl.ts", comment + sum(1, 2));
  errorOf(await box.approveTool("sum"), "broken");
  okValue(await change(box, comment + sum(1, 2)));
  edit(box, "sum/impl.ts", comment + sum(1, 3));
  okValue(await box.approveTool("sum"));
  expect(okValue(await box.runTool("sum"))).toBe(4);
});

test("a slip made while settling meta.json costs only that side's field", async () => {
  const box = testToolbox();
  await save(box, "sum", sum(1, 2));
  const conflict =
    '<<<<<<< a\n  "version": 3x,\n  "uses": ,\n=======\n  "version": 2,\n>>>>>>> b\n';
  edit(box, "sum/meta.json", (text) =>
    text.replace('  "version": 1,\n', conflict).replace(/,\n {2}"uses": 0/, ""),
  );
  expect(okValue(await box.listTools())[0].broken).toContain("A merge left");
  expect(okValue(await box.approveTool("sum")).meta.version).toBe(3);
});
