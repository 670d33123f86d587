import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { describe, expect, onTestFinished, test } from "vitest";
import { CLI, inTerminal, KEYS, toolkiln } from "../../../test/support/cli.js";
import { sourceOf } from "../../../test/support/design.js";
import { okValue, save, testToolbox } from "../../../test/support/toolbox.js";
import { put, REAL, SEALED, WRITER } from "./develop-support.js";

const written = ({ workspace }) =>
  existsSync(join(workspace, "out")) ? readdirSync(join(workspace, "out")) : [];

describe("check", () => {
  test("shows a file's facts and cases, also when one fails, and touches nothing", async () => {
    const box = testToolbox();
    put(box.workspace, "notes.ts", WRITER);
    put(box.workspace, "notes.test.json", { cases: [REAL], scenarios: [SEALED] });
    const wrong = JSON.stringify({ request: { texts: [] }, given: {}, expected: 7 });
    const { status, stdout, stderr } = await toolkiln(box, [
      "check",
      "notes.ts",
      "--example",
      wrong,
    ]);
    expect(status).toBe(1);
    expect(stdout).toMatch(
      /Signature .*texts[\s\S]*Permissions .*out\/\*\*[\s\S]*1 passed, 1 failed, 1 not run/,
    );
    expect(stdout).toContain("expected 7 but got 0");
    expect(stderr).toContain("notes failed 1 of 3 cases");
    expect(written(box)).toEqual([]);
    expect(okValue(await box.listTools())).toEqual([]);
  });

  test("takes stdin, and loses no case of a tool.test.json given as --examples", async () => {
    const box = testToolbox();
    put(box.workspace, "both.json", { cases: [REAL], scenarios: [SEALED] });
    put(box.workspace, "one.json", { scenarios: [{ ...SEALED, request: { texts: ["t"] } }] });
    const args = ["check", "-", "--examples", "both.json", "--examples", "one.json", "--json"];
    const { json } = await toolkiln(box, args, { input: WRITER });
    expect(json.value.tests).toMatchObject({ passed: 2, notRun: 1 });
  });

  test("frames an error under the file's own name", async () => {
    const box = testToolbox();
    put(box.workspace, "src/my tool.ts", sourceOf("m * 2"));
    expect(await toolkiln(box, ["check", "src/my tool.ts"])).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/\nsrc\/my tool\.ts:5:\d+: .*\n +5 │ +return m \* 2;\n +│ +\^/),
    });
  });

  test("holds an edited tool to what approve would, and leaves it as it is", async () => {
    const box = testToolbox();
    const { dir, meta } = await save(box, "double", sourceOf("n * 2"), { maxTime: "9s" });
    const generated = { request: { n: 3 }, expected: 6, origin: "generated" };
    put(dir, "tool.test.json", { cases: [{ request: { n: 2 }, expected: 4 }, generated] });
    put(dir, "impl.ts", sourceOf("n * n"));

    expect(await toolkiln(box, ["check", "double"])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/New results +for {"n":3}: was 6, now 9/),
    });
    const { json } = await toolkiln(box, ["check", dir, "--max-time", "1m", "--json"]);
    expect(json.value).toMatchObject({ purpose: meta.purpose, limits: { maxTime: 9000 } });
    expect((await toolkiln(box, ["try", "double", '{"n": 5}'])).stdout).toBe("25\n");
    expect(okValue(await box.getTool("double"))).toMatchObject({
      broken: expect.any(String),
      meta: { version: 1, uses: 0 },
    });

    put(dir, "impl.ts", sourceOf("n * 3"));
    const failed = await toolkiln(box, ["check", join(dir, "impl.ts"), "--json"]);
    expect(failed.json.error).toMatchObject({
      code: "tests_failed",
      details: { report: { failed: 1 } },
    });
    expect(failed.json).toEqual(await box.approveTool("double"));
  });

  test.each([
    [["check", "missing.ts"], 2, "missing.ts does not exist"],
    [["check", "missing"], 1, "not_found"],
    [["check", "-", "--watch"], 2, "cannot watch the standard input"],
    [["try", "-", "-"], 2, "cannot both come from stdin"],
  ])("%j is refused", async (args, status, message) => {
    expect(await toolkiln(testToolbox(), args)).toMatchObject({
      status,
      stderr: expect.stringContaining(message),
    });
  });

  test("--watch gives a line a save, through errors, a rename and a replaced folder", async () => {
    const box = testToolbox();
    const folder = join(box.workspace, "double");
    put(folder, "impl.ts", sourceOf("m"));
    const args = ["check", folder, "--watch", "--json", "--dir", box.dir, "--home", box.home];
    const child = spawn(process.execPath, [CLI, ...args]);
    onTestFinished(() => void child.kill("SIGKILL"));
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    const next = async () => JSON.parse((await lines.next()).value);
    expect((await next()).error.code).toBe("check_failed");

    put(folder, "impl.ts~", sourceOf("n * 2"));
    renameSync(join(folder, "impl.ts~"), join(folder, "impl.ts"));
    expect((await next()).ok).toBe(true);
    put(folder, "tool.test.json", { cases: [{ request: { n: 1 }, expected: 3 }] });
    expect((await next()).error.code).toBe("tests_failed");
    renameSync(folder, `${folder}.old`);
    expect((await next()).error.message).toContain("does not exist");
    put(`${folder}.old`, "impl.ts", sourceOf("n * 3"));
    renameSync(`${folder}.old`, folder);
    expect((await next()).value.tests.passed).toBe(1);

    const closed = once(child, "close");
    child.kill("SIGINT");
    expect((await lines.next()).done).toBe(true);
    expect(await closed).toEqual([0, null]);
  });
});

describe("try", () => {
  test("with no terminal, acts only on --yes, and under the guards", async () => {
    const box = testToolbox();
    put(box.workspace, "notes.ts", WRITER);
    const attempt = (...flags) =>
      toolkiln(box, ["try", "notes.ts", ...flags], { input: '{"texts": ["a"]}' });
    expect(await attempt()).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/a\.txt.*needs approval.*Run it at a terminal, or add --yes/),
    });
    expect((await attempt("--yes", "--read-only", "--json")).json.error.code).toBe("denied");
    expect(written(box)).toEqual([]);
    expect(await attempt("--yes")).toMatchObject({ status: 0, stdout: "1\n" });
    expect(written(box)).toEqual(["a.txt"]);
  });

  test("tells of a denial that the tool has caught", async () => {
    const input = WRITER.replace(", text);", ", text).catch(() => {});");
    expect(
      await toolkiln(testToolbox(), ["try", "-", '{"texts": ["a"]}'], { input }),
    ).toMatchObject({
      status: 0,
      stderr: expect.stringMatching(/a\.txt.*denied, as nobody could be asked/),
    });
  });

  test("--watch finishes a run before the next, which asks afresh; Ctrl-C ends it", async () => {
    const box = testToolbox();
    put(box.workspace, "notes.ts", WRITER);
    put(box.workspace, "request.json", { texts: ["a", "b"] });
    const person = inTerminal(box, ["try", "notes.ts", "-f", "request.json", "--watch"]);
    await person.sees(/a\.txt[\s\S]*Allow it\?/);
    put(box.workspace, "request.json", { texts: ["c"] });
    await person.pick("Always here");
    await person.sees(/Watching notes\.ts[\s\S]*c\.txt[\s\S]*Allow it\?/);
    person.press(KEYS.ctrlC);

    expect(await person.exited).toBe(0);
    expect(written(box)).toEqual(["a.txt", "b.txt"]);
    expect(existsSync(join(box.home, "always"))).toBe(false);
  });
});
