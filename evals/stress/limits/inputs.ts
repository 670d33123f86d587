import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Json } from "#core";
import { REPOSITORY } from "../rig/product.js";
import type { Site } from "../rig/site.js";
import { type Attempt, type Breach, hugeFile, MB, running, saving, toolOf } from "./breach.js";

const IDLE = toolOf("return null;");

/** Limits on what a caller hands over. */
export const INPUTS: Breach[] = [
  {
    limit: "source",
    code: "too_large",
    message: /source is over the limit of 512 KB/,
    prepare: (site) => saving(site, { source: "x".repeat(100 * MB) }),
  },
  {
    limit: "purpose",
    code: "too_large",
    message: /purpose is over the limit of 512 KB/,
    prepare: (site) => saving(site, { purpose: "語".repeat(200_000) }),
  },
  {
    limit: "name",
    code: "invalid_argument",
    message: /48/,
    prepare: (site) => saving(site, { name: "n".repeat(100 * MB) }),
  },
  {
    limit: "bundle",
    laborious: true,
    code: "too_large",
    message: /bundle is over the limit of 16 MB/,
    prepare(site) {
      const dir = join(site.place.dir, "node_modules/heavy");
      mkdirSync(dir, { recursive: true });
      writeFileSync(join(dir, "package.json"), '{ "name": "heavy", "version": "1.0.0" }');
      writeFileSync(join(dir, "index.d.ts"), "export const text: string;");
      writeFileSync(join(dir, "index.js"), `export const text = "${"x".repeat(17 * MB)}";`);
      return saving(site, {
        source: `import { text } from "heavy";${toolOf("return text;").source}`,
      });
    },
  },
  {
    limit: "examples",
    code: "too_large",
    message: /examples is over 32 MB/,
    prepare: (site) =>
      saving(site, { examples: [{ request: {}, expected: "x".repeat(100 * MB) }] }),
  },
  {
    limit: "request",
    code: "too_large",
    message: /request is over 32 MB/,
    prepare: (site) => running(site, IDLE, "x".repeat(200 * MB)),
  },
  {
    limit: "request, by escapes",
    code: "too_large",
    message: /request is over 32 MB/,
    prepare: (site) => running(site, IDLE, "\0".repeat(30 * MB)),
  },
  {
    limit: "request, by shared parts",
    code: "too_large",
    message: /request is over 32 MB/,
    prepare: (site) =>
      running(
        site,
        IDLE,
        wrapped(60, (inner) => [inner, inner]),
      ),
  },
  {
    limit: "request's nesting",
    code: "too_large",
    message: /request is nested over 256 deep/,
    prepare: (site) =>
      running(
        site,
        IDLE,
        wrapped(1_000_000, (inner) => [inner]),
      ),
  },
  {
    limit: "request file",
    code: "too_large",
    message: /huge\.json is over the limit of 32 MB/,
    prepare: (site) =>
      command(site, "run", "probe", "--file", hugeFile(site.place.workspace, "huge.json")),
  },
  {
    limit: "source file",
    code: "too_large",
    message: /huge\.ts is over the limit of 512 KB/,
    prepare: (site) =>
      command(site, "write", "probe", hugeFile(site.place.workspace, "huge.ts"), "-p", "Any."),
  },
  {
    limit: "file in a toolbox",
    code: "broken",
    message: /bundle\.js is larger than 32 MB/,
    async prepare(site) {
      const attempt = await running(site, IDLE);
      hugeFile(site.place.dir, "probe/bundle.js");
      return attempt;
    },
  },
  {
    limit: "search query",
    code: "too_large",
    message: /query is over 10000 characters/,
    prepare({ toolbox }) {
      const query = "word ".repeat(20 * MB);
      return () => toolbox.searchTools(query);
    },
  },
];

function wrapped(times: number, wrap: (inner: Json) => Json): Json {
  let value: Json = null;
  for (let time = 0; time < times; time++) value = wrap(value);
  return value;
}

function command({ place: { dir, home } }: Site, ...args: string[]): Attempt {
  const line = [join(REPOSITORY, "dist/cli.js"), ...args, "--dir", dir, "--home", home, "--json"];
  return async () =>
    JSON.parse(
      await new Promise((resolve) =>
        execFile(process.execPath, line, (_, stdout) => resolve(stdout)),
      ),
    );
}
