import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { CLI, inTerminal, toolkiln } from "../../../test/support/cli.js";
import { plant } from "../../../test/support/files.js";
import { save, testToolbox } from "../../../test/support/toolbox.js";
import { edit, GIT, greeter, sum, teammate } from "./team-support.js";

const workflowOf = ({ repository }) => join(repository, ".github/workflows/toolkiln.yml");

test("verify names each tool that fails, and why, and goes on", async () => {
  const box = testToolbox();
  for (const name of ["edited", "merged", "whole"]) await save(box, name, sum(1, 2));
  edit(box, "edited/impl.ts", sum(1, 3));
  edit(box, "merged/bundle.js", (text) => `<<<<<<< a\n${text}=======\n>>>>>>> b\n`);
  const { status, stdout, stderr } = await toolkiln(box, ["verify"]);
  expect([status, stdout]).toEqual([1, expect.stringContaining("✓ whole")]);
  expect(stderr).toMatch(/edited is broken\. impl\.ts changed[\s\S]*merged is broken\. A merge/);
  expect(stderr).toContain("2 of 3 tools failed.");
  const { error } = (await toolkiln(box, ["verify", "whole", "gone", "--json"])).json;
  expect(error.details.tools).toMatchObject([{ name: "whole" }, { error: { code: "not_found" } }]);
});

test("verify tells of a shared module that is only in a bundle, and --shared fails it", async () => {
  const box = testToolbox();
  plant(box.dir, { "_shared/n.ts": "export const n: number = 1;" });
  await save(box, "one", 'import { n } from "#shared/n"; export const run = () => n;');
  expect((await toolkiln(box, ["verify", "--shared"])).status).toBe(0);
  edit(box, "_shared/n.ts", "export const n: number = 2;");
  const told = expect.stringContaining("its copy of _shared/n.ts differs");
  expect(await toolkiln(box, ["verify"])).toMatchObject({ status: 0, stdout: told });
  expect(await toolkiln(box, ["verify", "--shared"])).toMatchObject({ status: 1, stderr: told });
});

test("the workflow's steps work in a fresh clone, whatever its folder is called", GIT, async () => {
  const folder = `-a b/it's $HOME $& \${{ x }} #: "é"`;
  const ann = await teammate(undefined, folder);
  await save(ann, "sum", sum(1, 2), { examples: [{ request: {}, expected: 3 }] });
  await save(ann, "greet", greeter("Hi"), {
    examples: [{ request: {}, given: { env: { NAME: "Cy" } }, expected: "Hi Cy" }],
  });
  // This build, as a package that npm can install with no registry.
  const packed = join(ann.workspace, "toolkiln");
  mkdirSync(packed);
  const manifest = { name: "toolkiln", version: "1.0.0", bin: "cli.mjs" };
  writeFileSync(join(packed, "package.json"), JSON.stringify(manifest));
  writeFileSync(join(packed, "cli.mjs"), `#!/usr/bin/env node\nimport "${pathToFileURL(CLI)}";`);
  edit(
    { dir: ann.repository },
    "package.json",
    JSON.stringify({ devDependencies: { toolkiln: `file:${packed}` } }),
  );
  expect(await toolkiln(ann, ["init", "--ci"])).toMatchObject({ status: 0, stderr: "" });
  ann.commit();

  const ci = await teammate(ann, folder);
  const text = readFileSync(workflowOf(ci), "utf8");
  expect(text).not.toContain("${{");
  const npm = { npm_config_offline: "true", npm_config_audit: "false" };
  const env = { ...process.env, ...npm, TOOLKILN_HOME: ci.home };
  const [install, verify, cases] = parse(text).jobs.toolbox.steps.flatMap(({ run }) => run ?? []);
  const run = (script) =>
    spawnSync("bash", ["-ec", script], { cwd: ci.repository, env, encoding: "utf8" });
  expect(run(install)).toMatchObject({ status: 0 });
  expect(run(verify)).toMatchObject({ status: 0, stdout: expect.stringContaining("✓ greet") });
  expect(run(cases)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("2 tools: 2 passed"),
  });
  edit(ci, "sum/impl.ts", sum(1, 3));
  expect(run(verify).status).toBe(1);
});

test("init asks at a terminal, never overwrites, and needs a repository", GIT, async () => {
  const ann = await teammate();
  await toolkiln(ann, ["init"]);
  expect(existsSync(workflowOf(ann))).toBe(false);
  const person = inTerminal(ann, ["init"]);
  await person.pick("Yes");
  await person.sees("no package.json lists one");
  expect(await person.exited).toBe(0);
  expect(readFileSync(workflowOf(ann), "utf8")).toContain("cd ./tools\n");

  writeFileSync(workflowOf(ann), "mine");
  expect((await toolkiln(ann, ["init", "--ci"])).stderr).toContain("is left as it is");
  expect(readFileSync(workflowOf(ann), "utf8")).toBe("mine");
  expect(await toolkiln(testToolbox(), ["init", "--ci"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("no git repository"),
  });
});
