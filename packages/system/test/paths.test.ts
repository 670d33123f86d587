import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { expandPath, realPath } from "#system";

test("~ means the home folder only at the start of a path, and only alone", () => {
  expect(["~", "~/a b", "~a", "a/~"].map((path) => expandPath(path))).toEqual([
    homedir(),
    join(homedir(), "a b"),
    resolve("~a"),
    resolve("a/~"),
  ]);
});

test("a real path resolves the links in as much as exists, and guesses at nothing unreadable", () => {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "paths-")));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  mkdirSync(join(dir, "real"));
  symlinkSync(join(dir, "real"), join(dir, "link"), "junction");
  symlinkSync(join(dir, "loop"), join(dir, "loop"));
  expect(realPath(join(dir, "link/not/yet"))).toBe(join(dir, "real/not/yet"));
  expect(() => realPath(join(dir, "loop/a"))).toThrow("ELOOP");
});
