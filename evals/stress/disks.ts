import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { errnoOf, type Result, unwrap } from "#core";
import type { Host } from "./rig/host.js";
import { answerOf, markedTool } from "./rig/marked-tool.js";
import type { Report, Setting } from "./rig/scenario.js";
import { litterIn, stagedIn, withSite } from "./rig/site.js";

/** The host gets mounts that no other process has, and that go when it does. */
const PRIVATE_MOUNTS = ["--map-root-user", "--mount"];
const DISK_BYTES = 2 ** 20;
const PAGE_BYTES = 4096;
const NAME = "subject";

/** A small disk of the host's own, which this process reaches through /proc. */
interface Disk {
  host: Host;
  /** Its path in the host. */
  mountPoint: string;
  /** Its path here. */
  path: string;
}

interface Fault {
  message: RegExp;
  /** Brings the fault about, and returns what eases it by a step. */
  inflict(disk: Disk, step: number): Promise<() => Promise<void>>;
}

const FAULTS: Record<string, Fault> = {
  "read-only": {
    message: /^The disk is read-only\./,
    async inflict({ host, mountPoint }) {
      await host.ask("mount", "-o", "remount,bind,ro", mountPoint);
      return () => host.ask("mount", "-o", "remount,bind,rw", mountPoint);
    },
  },
  full: {
    message: /^The disk is full\./,
    async inflict({ path }, step) {
      const filler = join(path, "filler");
      assert.throws(
        () => writeFileSync(filler, Buffer.alloc(DISK_BYTES)),
        (thrown) => errnoOf(thrown) === "ENOSPC",
      );
      return async () => truncateSync(filler, statSync(filler).size - step);
    },
  },
};

export function canMount(): boolean {
  const mount = ["mount", "-t", "tmpfs", "tmpfs", tmpdir()];
  return spawnSync("unshare", [...PRIVATE_MOUNTS, ...mount]).status === 0;
}

/** Saves and runs with the toolbox, or only the home folder, on a disk that is full or read-only. */
export async function disks({ quick }: Setting): Promise<Report> {
  assert(
    canMount(),
    "This scenario needs Linux, and leave to run `unshare --map-root-user --mount`.",
  );
  const report: Report = [["disk", "saves refused", "runs meanwhile"]];
  for (const folder of ["dir", "home"] as const) {
    for (const [label, fault] of Object.entries(FAULTS)) {
      const row = await endure(folder, fault, quick ? 6 * PAGE_BYTES : PAGE_BYTES);
      report.push([`${folder === "dir" ? "toolbox" : "home"} ${label}`, ...row]);
    }
  }
  return report;
}

/** Tries each change until there is room for it, so that it fails at one step after another. */
function endure(folder: "dir" | "home", fault: Fault, step: number): Promise<number[]> {
  return withSite(async ({ place, startHost }) => {
    const host = await startHost({ under: ["unshare", ...PRIVATE_MOUNTS] });
    const reach = (path: string): string => `/proc/${host.pid}/root${path}`;
    const seen = { dir: reach(place.dir), home: reach(place.home) };
    const disk = { host, mountPoint: place[folder], path: seen[folder] };
    await host.ask("mount", "-t", "tmpfs", "-o", `size=${DISK_BYTES}`, "tmpfs", disk.mountPoint);
    unwrap(await host.ask("save", markedTool(NAME, 1)));

    let [refused, runs, current] = [0, 0, 1];
    const assertRuns = async (): Promise<void> => {
      assert.deepEqual((await host.ask("run", NAME)).map(unwrap), [answerOf(current)]);
      runs++;
    };
    const changes: [() => Promise<Result<unknown>>, number][] = [
      [() => host.ask("save", markedTool("fresh", 1)), 1],
      [() => host.ask("save", markedTool(NAME, 2)), 2],
      [() => host.ask("rollback", NAME, 1), 1],
    ];
    for (const [change, next] of changes) {
      const ease = await fault.inflict(disk, step);
      for (let tries = 0; ; tries++) {
        const before = filesIn(seen.dir);
        const result = await change();
        assert(tries > 0 || !result.ok, "The first try must fail.");
        if (result.ok) break;
        assert.equal(result.error.code, "io_error");
        assert.match(result.error.message, fault.message);
        assert.deepEqual([...litterIn(seen), ...stagedIn(seen)], []);
        assert.deepEqual(filesIn(seen.dir), before);
        refused++;
        await assertRuns();
        await ease();
      }
      current = next;
      await assertRuns();
      if (fault === FAULTS.full) truncateSync(join(disk.path, "filler"));
      // A save that had just enough room leaves its last steps to the next reader.
      unwrap(await host.ask("list"));
      assert.deepEqual(litterIn(seen), []);
    }
    return [refused, runs];
  });
}

/** The files of a toolbox, which a refused save must neither add to nor take from. */
function filesIn(dir: string): string[] {
  return readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !entry.parentPath.includes(".locks"))
    .map(({ parentPath, name }) => join(parentPath, name))
    .sort();
}
