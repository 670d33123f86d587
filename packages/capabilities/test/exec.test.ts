import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { approve } from "#core";
import {
  failureOf,
  familyIn,
  isRunning,
  STUBBORN_FAMILY,
  startRun,
  temporaryFolder,
} from "./host.js";

afterEach(() => vi.unstubAllEnvs());

const NODE = { exec: ["node"] };

test("gives stdin, and returns both streams and the exit code", async () => {
  const run = startRun({ ...NODE, readOnly: true });
  const args = [
    "-e",
    "process.stdin.pipe(process.stdout); console.error('e'); process.exitCode = 3",
  ];
  expect(await run.exec("node", args, { stdin: "héllo\r\n" })).toEqual({
    exitCode: 3,
    signal: null,
    stdout: "héllo\r\n",
    stderr: "e\n",
    timedOut: false,
    truncated: false,
  });
  expect(run.interrupts.map(({ data }) => data)).toEqual([
    { tool: "probe", callers: [], program: "node", args, cwd: run.workspace, readOnly: true },
  ]);
});

test("a program may ignore its input", async () => {
  const result = await startRun({ exec: ["true"] }).exec("true", [], {
    stdin: "a".repeat(2 ** 22),
  });
  expect(result.exitCode).toBe(0);
});

test("output is cut between characters, and the program still finishes", async () => {
  const args = ["-e", "process.stdout.write('é'.repeat(2 ** 20), () => console.error('end'))"];
  const result = await startRun(NODE).exec("node", args, { maxOutput: 5 });
  expect(result).toMatchObject({ stdout: "éé", stderr: "end\n", truncated: true, exitCode: 0 });
});

test("the environment is minimal", async () => {
  vi.stubEnv("PROBE_TOKEN", "s3cr3t");
  vi.stubEnv("TZ", "Asia/Tokyo");
  const { stdout } = await startRun({ exec: ["env"], env: ["PROBE_TOKEN"] }).exec("env");
  expect(stdout).toContain("TZ=Asia/Tokyo\n");
  expect(stdout).not.toMatch(/PROBE_TOKEN|TOOLKILN_HOME|VITEST/);
});

test("an entry's arguments must come first, each whole", async () => {
  const run = startRun({ exec: ["echo one two"] });
  expect((await run.exec("echo", ["one", "two", "three"])).stdout).toBe("one two three\n");
  for (const args of [[], ["one"], ["one two"], ["one", "twofold"], ["-n", "one", "two"]]) {
    expect((await failureOf(run.exec("echo", args))).code).toBe("denied");
  }
  expect(run.interrupts).toHaveLength(1);
});

test("bad arguments are named", async () => {
  const run = startRun({ exec: ["*"] }, { handler: () => approve() });
  for (const [call, message] of [
    [["./tool"], /no folder/],
    [["echo hi"], /arguments in `args`/],
    [["echo", [1]], /args\[0\] must be text/],
    [["echo", ["a\0b"]], /NUL/],
    [["echo", ["a".repeat(2 ** 23)]], /longer than this system allows/],
    [["echo", [], { timeout: 0 }], /timeout must be/],
    [["echo", [], { cwd: "missing" }], /a folder that exists/],
    [["no-such-program-here"], /not found on PATH/],
  ]) {
    await expect(run.exec(...call)).rejects.toThrow(message);
  }
});

test("cwd stays inside the workspace", async () => {
  const run = startRun({ exec: ["pwd"] });
  const outside = temporaryFolder();
  mkdirSync(join(run.workspace, "..sub dir"));
  symlinkSync(outside, join(run.workspace, "link"));
  expect((await run.exec("pwd", [], { cwd: "..sub dir" })).stdout).toBe(
    `${run.workspace}/..sub dir\n`,
  );
  for (const cwd of ["..", outside, "link", `${run.workspace}-old`]) {
    expect((await failureOf(run.exec("pwd", [], { cwd }))).code).toBe("denied");
  }
});

test("a program in the workspace is never found, by the tool or by what it runs", async () => {
  const run = startRun({ exec: ["greet", "env"] });
  const [links, real] = [temporaryFolder(), temporaryFolder()];
  for (const [folder, word] of [
    [run.workspace, "planted"],
    [real, "installed"],
  ]) {
    writeFileSync(join(folder, "greet"), `#!/bin/sh\necho ${word}`, { mode: 0o755 });
  }
  symlinkSync(run.workspace, join(links, "bin"));
  const planted = ["", ".", run.workspace, join(links, "bin")];
  const usual = [real, "/usr/bin", "/bin", dirname(process.execPath)];
  vi.stubEnv("PATH", [...planted, ...usual].join(delimiter));
  expect((await run.exec("env", ["greet"])).stdout).toBe("installed\n");

  symlinkSync(join(run.workspace, "greet"), join(links, "greet"));
  vi.stubEnv("PATH", [...planted, links, ...usual].join(delimiter));
  expect((await run.exec("greet")).stdout).toBe("installed\n");
});

describe("ending", () => {
  test("a timeout is a result, and ends the whole group", async () => {
    const run = startRun(NODE);
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
    try {
      const result = run.exec("node", ["-e", STUBBORN_FAMILY], { timeout: 600_000 });
      const pids = await familyIn(run.workspace);
      expect(pids.filter(isRunning)).toEqual(pids);
      vi.advanceTimersByTime(600_000);
      expect(await result).toMatchObject({ timedOut: true, exitCode: null, signal: "SIGKILL" });
      expect(pids.filter(isRunning)).toEqual([]);
    } finally {
      vi.useRealTimers();
    }
  });

  test("what a program leaves running is ended when it exits", async () => {
    const run = startRun(NODE);
    const result = await run.exec("node", ["-e", `${STUBBORN_FAMILY}; process.exit(0)`]);
    expect(result.exitCode).toBe(0);
    expect((await familyIn(run.workspace)).filter(isRunning)).toEqual([]);
  });

  test("close waits until the group is gone", async () => {
    const run = startRun(NODE);
    const failure = failureOf(run.exec("node", ["-e", STUBBORN_FAMILY]));
    const pids = await familyIn(run.workspace);
    await run.end();
    expect(pids.filter(isRunning)).toEqual([]);
    expect((await failure).code).toBe("aborted");
  });

  test("a daemon that holds the pipes does not hold up the result", async () => {
    const script = `const daemon = require("child_process")
      .spawn("sleep", ["170"], { detached: true, stdio: "inherit" });
      daemon.unref(); console.log(String(daemon.pid))`;
    const daemon = Number((await startRun(NODE).exec("node", ["-e", script])).stdout);
    expect(daemon).toBeGreaterThan(1);
    expect(isRunning(daemon)).toBe(true);
    process.kill(daemon);
  });

  test("an approval that comes after the run has ended starts nothing", async () => {
    const handler = () => {
      run.end();
      return approve();
    };
    const run = startRun({ exec: ["touch"] }, { handler });
    expect((await failureOf(run.exec("touch", ["late"]))).code).toBe("aborted");
    expect(existsSync(join(run.workspace, "late"))).toBe(false);
  });
});
