// The jobs that tests run in other processes. Each line of output is JSON.
import { once } from "node:events";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { parentPort } from "node:worker_threads";
import { attempt } from "#core";
import {
  claimDraft,
  countUse,
  loadTool,
  readCases,
  retireTool,
  save,
  scanTools,
  stage,
  storeAt,
} from "./folder.js";
import { casesOf, hold } from "./tools.js";

const [job, settings] = process.argv.slice(2);
const { root, id, times, dieAt, size } = JSON.parse(settings);

const say = (value) => fs.writeSync(1, `${JSON.stringify(value ?? null)}\n`);
const die = () => process.kill(process.pid, "SIGKILL");

/** Says that it is ready, and waits to be told to go on. */
async function ready(value?) {
  say(value);
  await once(process.stdin.resume(), "end");
}

function readyInThread() {
  parentPort.postMessage("ready");
  return once(parentPort, "message");
}

/** A real SIGKILL, just before the nth call that can change the disk. */
function dieAtChange(nth) {
  let left = nth;
  const count = (module, names) => {
    for (const name of names) {
      const real = module[name];
      module[name] = (...args) => {
        const onlyReads = name === "open" && args[1] === "r";
        return !onlyReads && --left === 0 ? die() : real(...args);
      };
    }
  };
  count(fs.promises, ["mkdir", "open", "rename", "rm", "rmdir", "unlink", "writeFile"]);
  count(fs, ["renameSync", "rmdirSync", "writeSync"]);
  syncBuiltinESMExports();
}

async function pause(staging, word) {
  await staging.write("impl.ts", word);
  return hold(staging, word);
}

async function fillDisk() {
  const filler = join(root, "filler");
  await attempt(() => fs.writeFileSync(filler, Buffer.alloc(size)));
  return (bytes) => fs.truncateSync(filler, Math.max(0, fs.statSync(filler).size - bytes));
}

const purpose = async () => (await loadTool(root, "add")).meta.purpose;

const jobs = {
  save: () => save(root, "add", "new", { cases: casesOf("new") }),
  saveWithoutCases: () => save(root, "add", "new"),
  approve: () => storeAt(root).approvals.grant("add", `sha256:${"1".repeat(64)}`),
  retire: () => retireTool(root, "add"),
  dieAtCommit: () => save(root, "add", "new", { cases: casesOf("new"), onCommit: die }),
  holdLock: () => save(root, "add", "new", { onCommit: () => ready() }),
  holdLockInThread: () => save(root, "add", "new", { onCommit: readyInThread }),
  async countTwice() {
    await countUse(root, "add");
    await countUse(root, "add");
  },
  async count() {
    await ready();
    for (let run = 0; run < times; run++) {
      const { meta, files } = await loadTool(root, "add");
      if (!Object.values(files).every((text) => text.endsWith(`// ${meta.purpose}\n`))) {
        throw new Error("a mixture of versions");
      }
      await countUse(root, "add");
    }
  },
  async stage() {
    await (await stage(root, "add")).write("impl.ts", "unpaused");
    await ready();
  },
  async hold() {
    await ready(await pause(await stage(root, "add"), "held"));
  },
  async claim() {
    await ready();
    const claim = await attempt(() => claimDraft(root, id));
    await claim.value?.discard();
    say(claim.error?.code ?? "won");
  },
  async pauseAgain() {
    const staging = await claimDraft(root, id);
    await pause(staging, "new");
    await staging.release();
  },
  async readOnly() {
    say({
      loaded: await purpose(),
      cases: await readCases(join(root, "add")),
      broken: (await scanTools(root)).map(({ broken }) => broken ?? false),
      save: (await attempt(() => save(root, "add", "newer"))).error,
      first: (await attempt(() => save(join(root, "a/b"), "add"))).error,
      count: (await attempt(() => countUse(root, "add"))).error,
    });
  },
  /** Tries a replace again and again, with a page more of free space each time. */
  async fullDisk() {
    await save(root, "add", "old");
    const free = await fillDisk();
    const tries = [];
    do {
      const { error } = await attempt(() => save(root, "add", "new"));
      tries.push({ error, loaded: await purpose() });
      free(4096);
    } while (tries.at(-1).error && tries.length < 100);
    free(size);
    say({ tries, last: (await save(root, "add", "last")).version });
  },
};

if (dieAt) dieAtChange(dieAt);
await jobs[job]();
