import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { toolkiln } from "../../../test/support/cli.js";
import { errorOf, okValue, save, testToolbox } from "../../../test/support/toolbox.js";
import { edit, GIT, greeter, shownOnApproving, sum, teammate } from "./team-support.js";

test("a pull is shown against what was approved here, and a revert says when", GIT, async () => {
  const ann = await teammate();
  await save(ann, "greet", greeter("Hi"));
  ann.commit();
  const bob = await teammate(ann);
  expect(await shownOnApproving(bob, "greet")).toMatchObject({ previous: "" });

  const next = greeter("Hello", ["NAME", "TITLE"]).replace("{};", "{ to: string };");
  await save(ann, "greet", next, { replace: true, purpose: "Greets.", maxTime: 5001 });
  ann.commit();
  bob.git("pull");
  bob.git("clean", "-fdx");
  const { previous, changes } = await shownOnApproving(bob, "greet");
  expect(previous).toBe(greeter("Hi"));
  expect(changes.addedPermissions).toEqual({ env: ["TITLE"] });
  expect(changes.breaking).toEqual(["request.to is now required"]);
  expect(changes.differences).toEqual([
    'purpose: was "The greet tool.", now "Greets."',
    "time limit: was 3 min, now 5001 ms",
  ]);
  expect(changes.approvedAt).toBeUndefined();
  expect(bob.git("status", "--porcelain")).toBe("");

  bob.git("revert", "--no-edit", "HEAD");
  errorOf(await bob.runTool("greet"), "denied");
  const { id } = (await toolkiln(bob, ["approve", "greet", "--json"])).json.error.details;
  const { stdout } = await toolkiln(bob, ["review", id]);
  expect(stdout).toMatch(/approved here before, on \d{4}-\d\d-\d\d \d\d:\d\d\./);
  expect(stdout).toContain("time limit: was 5001 ms, now 3 min");
  expect(stdout).not.toContain("(new)");
});

test("with no copy in the home, only history that matches an approval is the baseline", async () => {
  const box = testToolbox();
  await save(box, "greet", greeter("Hi"));
  const forgetCopies = () => {
    for (const file of readdirSync(box.home, { recursive: true }))
      if (file.includes("copy-")) rmSync(join(box.home, file));
  };
  const other = testToolbox({ dir: box.dir });
  forgetCopies();
  await save(other, "greet", greeter("Hello"), { replace: true });
  expect((await shownOnApproving(box, "greet")).previous).toBe(greeter("Hi"));

  forgetCopies();
  await save(other, "greet", greeter("Bye"), { replace: true });
  edit(box, ".history/greet/2/impl.ts", greeter("Bye"));
  expect(await shownOnApproving(box, "greet")).toMatchObject({
    previous: "",
    changes: { addedPermissions: { env: ["NAME"] } },
  });
});

test("a replace keeps the purpose, and changes limits or the purpose without the source", async () => {
  const box = testToolbox();
  await save(box, "sum", sum(1, 2), { examples: [{ name: "three", request: {}, expected: 3 }] });
  const input = { name: "sum", replace: true };
  const replaced = okValue(await box.writeTool({ ...input, source: sum(2, 1) }));
  expect(replaced.meta).toMatchObject({ version: 2, purpose: "The sum tool." });

  const write = (...flags) => toolkiln(box, ["write", "sum", "--json", ...flags]);
  expect((await write("--replace", "--max-time", "10s")).status).toBe(3);
  expect((await write("--replace", "--max-time", "10s", "-y")).json.value.meta.maxTime).toBe(
    10_000,
  );
  expect((await write("-p", "Adds.")).status).toBe(2);
  expect(okValue(await box.writeTool({ ...input, purpose: "Adds." })).meta).toMatchObject({
    version: 4,
    purpose: "Adds.",
    maxTime: 10_000,
  });
  expect(okValue(await box.toolHistory("sum")).at(-1).source).toBe(sum(2, 1));
  expect(okValue(await box.testTool("sum")).cases).toMatchObject([
    { name: "three", origin: "example", status: "passed" },
  ]);

  errorOf(await box.writeTool({ ...input, name: "other", maxCost: 2 }), "not_found");
  errorOf(await box.writeTool({ ...input, name: "other", source: sum(1, 1) }), "invalid_argument");
  edit(box, "sum/impl.ts", sum(3, 0));
  errorOf(await box.writeTool({ ...input, maxCost: 2 }), "broken");
});
