import { spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { save } from "./folder.js";
import { newRoot, startChild, temporaryDir } from "./helpers.js";
import { casesOf } from "./tools.js";

/** Runs a command with `dir` mounted afresh, in a namespace that nothing else can see. */
const mounted = (options, dir) => [
  ...["unshare", "--map-root-user", "--mount", "sh", "-c"],
  `mount ${options} "$0" && exec "$@"`,
  dir,
];
const READ_ONLY = '--bind -o ro "$0"';

function canMount() {
  const [program, ...args] = mounted("-t tmpfs tmpfs", import.meta.dirname);
  return spawnSync(program, [...args, "true"]).status === 0;
}

describe.runIf(canMount())("on a real disk", () => {
  const refused = { code: "io_error", message: expect.stringContaining("disk is read-only") };

  test.each(["whole", "half-replaced"])("that is read-only, a %s tool loads", async (state) => {
    const root = newRoot();
    await save(root, "add", "old");
    await startChild(state === "whole" ? "save" : "dieAtCommit", { root }).exited;
    expect(await startChild("readOnly", { root }, mounted(READ_ONLY, root)).next()).toMatchObject({
      loaded: "new",
      cases: casesOf("new"),
      broken: [false],
      save: refused,
      first: refused,
      count: refused,
    });
  });

  test("that fills at any point of a replace, the error says so and the tool loads", async () => {
    const root = temporaryDir();
    const size = 2 ** 20;
    const small = mounted(`-t tmpfs -o size=${size} tmpfs`, root);
    const { tries, last } = await startChild("fullDisk", { root, size }, small).next();
    expect(tries.pop()).toEqual({ loaded: "new" });
    expect(tries.length).toBeGreaterThan(0);
    for (const { error, loaded } of tries) {
      expect([error.message, loaded]).toEqual([expect.stringContaining("disk is full"), "old"]);
    }
    expect(last).toBe(3);
  });
});
