import { MAX, unwrap } from "#core";
import type { WriteToolInput } from "#toolbox";
import { type Breach, hugeFile, running, toolOf } from "./breach.js";

const FILES = { read: ["."], write: ["."] };
const DEEP = "let deep: unknown[] = []; for (let i = 0; i < 1e5; i++) deep = [deep];";

function fetching(origin: string, path: string): WriteToolInput {
  return toolOf(`return (await fetch("${origin}/${path}")).text();`, {
    net: [new URL(origin).host],
  });
}

/** Limits on what a tool does. */
export const RUNS: Breach[] = [
  {
    limit: "maxTime of 200 ms",
    code: "time_limit",
    message: /time limit of 200 ms/,
    prepare: (site) => running(site, { ...toolOf("for (;;);"), maxTime: 200 }),
  },
  {
    limit: "maxMemory, little by little",
    laborious: true,
    code: "memory_limit",
    message: /128 MB/,
    prepare: (site) =>
      running(site, toolOf("const all = []; for (;;) all.push(Array(1e4).fill(0));")),
  },
  {
    limit: "maxMemory, at once",
    code: "memory_limit",
    message: /128 MB/,
    prepare: (site) => running(site, toolOf("return new Uint8Array(2 ** 30).length;")),
  },
  {
    limit: "maxCost",
    code: "cost_limit",
    message: /\$0\.00/,
    prepare(site, origin) {
      const tool = { ...toolOf('return llm.llm("Hello");', { llm: true }), maxCost: 0 };
      const model = {
        model: "any",
        baseURL: origin,
        apiKey: "none",
        price: { input: 1, output: 1 },
      };
      return running(site, tool, null, model);
    },
  },
  {
    limit: "result",
    code: "too_large",
    message: /result is over 32 MB/,
    prepare: (site) => running(site, toolOf('return Array(1e4).fill("x".repeat(1e6));')),
  },
  {
    limit: "result's nesting",
    code: "too_large",
    message: /result is nested over 256 deep/,
    prepare: (site) => running(site, toolOf(`${DEEP} return deep;`)),
  },
  {
    limit: "effect's payload",
    code: "too_large",
    message: /over 32 MB/,
    prepare: (site) =>
      running(site, toolOf('await fs.writeFile("a", "x".repeat(4e7)); return 0;', FILES)),
  },
  {
    limit: "file that a tool reads",
    code: "too_large",
    message: /32 MB/,
    prepare(site) {
      hugeFile(site.place.workspace, "huge");
      return running(site, toolOf('return fs.readFile("huge");', FILES));
    },
  },
  {
    limit: "files in one write",
    code: "too_large",
    message: /at most 10000 files/,
    prepare(site) {
      const files = 'Array.from({ length: 10001 }, (_, n) => ({ path: "f" + n, content: "" }))';
      return running(site, toolOf(`await fs.writeFiles(${files}); return 0;`, FILES));
    },
  },
  {
    limit: "effects in a run",
    laborious: true,
    code: "too_large",
    message: /over 100,000 effects/,
    prepare: (site) => running(site, toolOf('for (;;) void fs.stat("a");', FILES)),
  },
  {
    limit: "depth of calls",
    code: "too_large",
    message: /at most 8 deep/,
    async prepare(site) {
      const link = (n: number): WriteToolInput => ({
        ...toolOf(`return tools.call("link${n - 1}", {});`, { tools: [`link${n - 1}`] }),
        name: `link${n}`,
      });
      unwrap(await site.toolbox.writeTool({ ...toolOf("return 0;"), name: "link0" }));
      for (let n = 1; n <= MAX.callDepth; n++) unwrap(await site.toolbox.writeTool(link(n)));
      return running(site, link(MAX.callDepth + 1));
    },
  },
  {
    limit: "fetch's address",
    code: "too_large",
    message: /address with its headers .* 64 KB/,
    prepare: (site, origin) => running(site, fetching(origin, "a".repeat(100_000))),
  },
  {
    limit: "fetch's endless reply",
    code: "too_large",
    message: /reply from .* 24 MB/,
    prepare: (site, origin) => running(site, fetching(origin, "endless")),
  },
  {
    limit: "fetch's compressed reply",
    code: "too_large",
    message: /reply from .* 24 MB/,
    prepare: (site, origin) => running(site, fetching(origin, "compressed")),
  },
  {
    limit: "fetch's redirects",
    code: "tool_error",
    message: /redirected more than 20 times/,
    prepare: (site, origin) => running(site, fetching(origin, "again")),
  },
];
