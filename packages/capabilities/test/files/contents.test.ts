import { createHash } from "node:crypto";
import { chmodSync, chownSync, linkSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { MAX } from "#core";
import { link, PIPE, plant, plantSparse, treeOf } from "../../../../test/support/files.js";
import { eventually, failureOf } from "../host.js";
import { codeOf, EVERYTHING, filesRun } from "./run.js";

const sha256 = (text) => createHash("sha256").update(text).digest("hex");
const batch = (...paths) => paths.map((path) => ({ path, text: "new" }));

describe("reading", () => {
  test("text loses its BOM and nothing else; bytes lose nothing", async () => {
    const text = "\uFEFFпривет\r\n😀";
    const run = filesRun(EVERYTHING, { "my notes/é.txt": text, bin: Buffer.of(0, 255, 1, 2) });
    expect(await run.read("my notes/é.txt")).toBe("привет\r\n😀");
    expect(await run.read("bin", { bytes: true, offset: 1, length: 2 })).toBe(btoa("\xff\x01"));
    expect(await run.read("bin", { bytes: true, offset: 9 })).toBe("");
    expect(await run.stat("my notes/é.txt", { hash: true })).toEqual({
      type: "file",
      size: Buffer.byteLength(text),
      modifiedAt: statSync(join(run.workspace, "my notes/é.txt")).mtime.toISOString(),
      hash: sha256(text),
    });
    expect([await run.stat("missing"), await run.stat("bin/below")]).toEqual([null, null]);
  });

  test("a file past the limit is refused whole, and can be read in parts", async () => {
    const run = filesRun(EVERYTHING);
    plantSparse(join(run.workspace, "huge"), 2 ** 36);
    plantSparse(join(run.workspace, "large"), MAX.payloadBytes - 1000);
    expect(await codeOf(run.read("huge"))).toBe("too_large");
    expect(await codeOf(run.read("large", { bytes: true }))).toBe("too_large");
    expect(await run.read("huge", { bytes: true, offset: 2 ** 35, length: 3 })).toBe("AAAA");
  });

  test("hashing a huge file ends with the run", async () => {
    const run = filesRun(EVERYTHING, {}, { handler: () => void setTimeout(run.end, 20) });
    plantSparse(join(run.workspace, "huge"), 2 ** 40);
    expect(await codeOf(run.stat("huge", { hash: true }))).toBe("aborted");
  });
});

test.each([
  ["ENOENT", "read", "d/missing"],
  ["ENOENT", "list", "missing"],
  ["ENOENT", "remove", "missing"],
  ["ENOENT", "move", "missing", "new"],
  ["EISDIR", "read", "d"],
  ["EISDIR", "write", "d"],
  ["EISDIR", "move", "a", "d", { overwrite: true }],
  ["ENOTDIR", "list", "a"],
  ["ENOTDIR", "write", "a/b/c"],
  ["EEXIST", "mkdir", "a"],
  ["EEXIST", "move", "d/x", "a"],
  ["EEXIST", "write", "a", "new", { ifHash: null }],
  ["ECHANGED", "write", "a", "new", { ifHash: sha256("other") }],
  ["ECHANGED", "write", "missing", "new", { ifHash: sha256("old") }],
  ["ENOTEMPTY", "remove", "d"],
  ["EINVAL", "move", "d", "d/e/f"],
  ["EILSEQ", "read", "latin1"],
  ["EFTYPE", "read", "pipe"],
  ["EFTYPE", "write", "pipe"],
  ["ELOOP", "read", "loop"],
  ["ENAMETOOLONG", "write", `new/${"n".repeat(300)}`],
])("%s from %s names the relative path, and changes nothing", async (code, name, ...args) => {
  const tree = { a: "old", "d/x": "", latin1: Buffer.of(0xe9), pipe: PIPE, loop: link("loop") };
  const run = filesRun(EVERYTHING, tree);
  const before = treeOf(run.workspace);
  const error = await failureOf(run[name](...args));
  expect(error.code).toBe(code);
  expect(error.message).toMatch(new RegExp(`^Cannot .*"(${args[0]}|${args[1]})"`));
  expect(error.message).not.toContain(run.workspace);
  expect(treeOf(run.workspace)).toEqual(before);
});

test.each([
  ["read", 7],
  ["read", "a\0b"],
  ["read", "a/".repeat(300)],
  ["read", "a", { bytes: true, offset: -1 }],
  ["write", "a", { not: "text" }],
  ["write", "a", "half \ud83d"],
  ["write", "a", "new", { ifHash: "" }],
  ["writeAll", "a"],
  ["remove", "a", { recursive: "no" }],
  ["glob", "../*"],
  ["glob", ""],
  ["grep", "("],
])("%s refuses bad arguments (%#)", async (name, ...args) => {
  expect(await codeOf(filesRun(EVERYTHING)[name](...args))).toBe("invalid_argument");
});

describe("writing", () => {
  test.each(["775", "1644", "2664"])(
    "a file is replaced through its link, and keeps the mode %s",
    async (mode) => {
      const run = filesRun(EVERYTHING, { "run.sh": "old", alias: link("run.sh") });
      const path = join(run.workspace, "run.sh");
      chmodSync(path, mode);
      const before = statSync(path).mode;
      await run.write("alias", "new", { ifHash: sha256("old") });
      expect(statSync(path).mode).toBe(before);
      expect(treeOf(run.workspace)).toEqual({ alias: link("run.sh"), "run.sh": "new" });
    },
  );

  test.each(["../twin", ".env", "twin"])(
    "a hard link to %s is neither written through nor split",
    async (twin) => {
      const run = filesRun(EVERYTHING, { a: "old", b: "old", alias: link("b") });
      linkSync(join(run.workspace, "b"), join(run.workspace, twin));
      const before = treeOf(run.outside);
      expect(await failureOf(run.writeAll(batch("a", "alias")))).toMatchObject({
        code: "EMLINK",
        message: expect.stringMatching(/"alias".*hard links/),
      });
      expect(treeOf(run.outside)).toEqual(before);
      expect(statSync(join(run.workspace, "b")).nlink).toBe(2);
    },
  );

  test("no file is written or moved to a path that names a folder", async () => {
    const run = filesRun(EVERYTHING, { a: "old", "d/b": "old" });
    expect((await failureOf(run.write("new/."))).code).toBe("EISDIR");
    expect((await failureOf(run.move("a", "new/"))).code).toBe("EISDIR");
    await run.move("d", "new/");
    expect(treeOf(run.workspace)).toEqual({ a: "old", "new/b": "old" });
  });

  test("the backup of a killed batch does not count as another name", async () => {
    const run = filesRun(EVERYTHING, { a: "old", b: "old" });
    const at = (name) => join(run.workspace, name);
    for (const name of ["a", "b"]) linkSync(at(name), at(`.toolkiln-scratch-${name}`));
    linkSync(at("b"), at("twin"));
    await run.write("a");
    expect(treeOf(run.workspace).a).toBe("new");
    expect((await failureOf(run.write("b"))).code).toBe("EMLINK");
  });

  test("one name of a hard link can be moved or removed, but not moved onto another", async () => {
    const run = filesRun(EVERYTHING, { a: "old" });
    linkSync(join(run.workspace, "a"), join(run.workspace, "b"));
    await run.move("a", "c");
    expect((await failureOf(run.move("c", "b", { overwrite: true }))).message).toMatch(/hard link/);
    await run.remove("c");
    await run.write("b");
    expect(treeOf(run.workspace)).toEqual({ b: "new" });
  });

  test("a setuid program is left as it is", async () => {
    const run = filesRun(EVERYTHING, { a: "old" });
    chmodSync(join(run.workspace, "a"), 0o4755);
    expect((await failureOf(run.write("a"))).message).toMatch(/setuid.*EPERM/);
    expect(treeOf(run.workspace)).toEqual({ a: "old" });
  });

  // Only root can make a file that belongs to someone else, and then act as another user.
  describe.runIf(process.getuid?.() === 0)("a file of another user", () => {
    const [USER, OTHER] = [54_321, 54_322];

    test("keeps its owner and group", async () => {
      const run = filesRun(EVERYTHING, { a: "old" });
      chownSync(join(run.workspace, "a"), USER, OTHER);
      await run.write("a");
      expect(statSync(join(run.workspace, "a"))).toMatchObject({ uid: USER, gid: OTHER });
    });

    test.each([
      ["owner", OTHER],
      ["group", USER],
    ])("is refused by a process that cannot keep its %s", async (what, owner) => {
      const withWriteLock = async (step) => {
        process.seteuid(USER);
        try {
          step();
        } finally {
          process.seteuid(0);
        }
      };
      const run = filesRun(EVERYTHING, { a: "old" }, { withWriteLock });
      for (const path of [".", "work", "work/a"]) chmodSync(join(run.outside, path), 0o777);
      chownSync(join(run.workspace, "a"), owner, OTHER);
      expect((await failureOf(run.write("a"))).message).toContain(`cannot keep its ${what}`);
      expect(treeOf(run.workspace)).toEqual({ a: "old" });
    });
  });

  test("folders are made, moved and removed", async () => {
    const run = filesRun(EVERYTHING, { "a/b/c": "c", x: "x", y: "y", "gone/d/e": "" });
    await run.mkdir("m/n");
    await run.mkdir("m/n");
    await run.move("a", "p/q");
    await run.move("x", "y", { overwrite: true });
    await run.remove("gone", { recursive: true });
    await run.remove("m/n");
    expect(treeOf(run.workspace)).toEqual({ "m/": "", "p/q/b/c": "c", y: "x" });
  });

  test("ifHash sees a change made while a handler is thinking", async () => {
    const handler = () => void plant(run.workspace, { a: "theirs" });
    const run = filesRun(EVERYTHING, { a: "old" }, { handler });
    expect(await codeOf(run.write("a", "new", { ifHash: sha256("old") }))).toBe("ECHANGED");
    expect(treeOf(run.workspace)).toEqual({ a: "theirs" });
  });

  test("of many writes from one hash, exactly one is made", async () => {
    const run = filesRun(EVERYTHING, { a: "old" });
    const writes = [..."01234567"].map((text) => run.write("a", text, { ifHash: sha256("old") }));
    const codes = await Promise.all(writes.map(codeOf));
    expect(codes.toSorted()).toEqual([...Array(7).fill("ECHANGED"), "ok"]);
    expect(treeOf(run.workspace)).toEqual({ a: `${codes.indexOf("ok")}` });
  });

  test("a change holds up the workspaces around and inside its own, whose runs can still end", async () => {
    let release;
    const withWriteLock = async (step) => {
      await new Promise((resolve) => {
        release = resolve;
      });
      step();
    };
    const slow = filesRun(EVERYTHING, { "d/": "" }, { withWriteLock });
    const at = (path) => filesRun(EVERYTHING, {}, { workspace: { path, defaulted: false } });
    const [inner, outer, leaving] = [join(slow.workspace, "d"), slow.outside, slow.workspace].map(
      at,
    );
    const first = slow.write("d/a", "1");
    await eventually(() => expect(release).toBeDefined());
    const later = [
      codeOf(inner.write("a", "2", { ifHash: null })),
      codeOf(outer.write("work/d/a", "3", { ifHash: null })),
    ];
    const left = codeOf(leaving.write("b"));
    await filesRun(EVERYTHING).write("elsewhere");
    await leaving.end();
    expect(await left).toBe("aborted");
    release();
    await first;
    expect(await Promise.all(later)).toEqual(["EEXIST", "EEXIST"]);
    expect(treeOf(slow.workspace)).toEqual({ "d/a": "1" });
  });

  test("writeFiles writes all of its files, and leaves nothing else", async () => {
    const run = filesRun(EVERYTHING, { a: "old", b: "old" });
    await run.writeAll([...batch("a", "x/y/z", "b"), { path: "c", base64: btoa("bytes") }]);
    expect(treeOf(run.workspace)).toEqual({ a: "new", b: "new", c: "bytes", "x/y/z": "new" });
  });

  test.each([
    ["denied", batch(".env")],
    ["EISDIR", batch("d")],
    ["EINVAL", batch("./a")],
    ["EEXIST", [{ path: "d/x", text: "new", ifHash: null }]],
    ["EISDIR", batch("both", "both/inner")],
    ["too_large", batch(...Array.from({ length: 10_000 }, (_, n) => `n${n}`))],
  ])("writeFiles writes none after %s (%#)", async (code, more) => {
    const tree = { a: "old", "d/x": "old" };
    const run = filesRun(EVERYTHING, tree);
    expect(await codeOf(run.writeAll([...batch("a", "x/y/z"), ...more]))).toBe(code);
    expect(treeOf(run.workspace)).toEqual(tree);
  });

  test("whenever the run ends, writeFiles has written all or none", async () => {
    const outcomes = new Set();
    for (let turns = 0; !outcomes.has("new new new"); turns += 1 + Math.floor(turns / 8)) {
      const run = filesRun(EVERYTHING, { a: "old", b: "old", c: "old" });
      const files = batch("a", "b", "c").map((file) => ({ ...file, ifHash: sha256("old") }));
      const code = codeOf(run.writeAll(files));
      for (let turn = 0; turn < turns; turn++) await new Promise(setImmediate);
      await run.end();
      const outcome = Object.values(treeOf(run.workspace)).join(" ");
      expect([await code, outcome]).toBeOneOf([
        ["ok", "new new new"],
        ["aborted", "old old old"],
      ]);
      outcomes.add(outcome);
    }
    expect(outcomes.size).toBe(2);
  });
});
