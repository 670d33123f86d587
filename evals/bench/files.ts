// The files pack's grep and listFiles, through runTool, against git on the same tree.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { unwrap } from "#core";
import { type TemporaryToolbox, temporaryToolbox } from "#toolkiln";

/** One tool and its baseline, in milliseconds. The samples of the two were taken in turn. */
export interface FileSamples {
  tool: string;
  baseline: string;
  /** The paths or lines that both found. */
  results: number;
  toolMs: number[];
  baselineMs: number[];
}

const PATTERN = "TODO.*retry";
const IGNORED = [
  ...["node_modules/", "dist/", "coverage/", "/tmp", ".cache/", "**/generated/*.js", ".DS_Store"],
  ...["log", "tmp", "swp", "pyc", "o", "class", "tgz", "tsbuildinfo"].map((kind) => `*.${kind}`),
  "!keep.log",
];

/** Builds a repository of `files` source files, and measures both tools after one run to warm up. */
export async function measureFiles({ files = 20_000, samples = 9 } = {}): Promise<FileSamples[]> {
  const toolbox = temporaryToolbox();
  try {
    buildRepository(toolbox.workspace, files);
    const limit = files * 2;
    return [
      await compare(toolbox, samples, "grep", { patterns: [PATTERN], limit }, [
        "grep",
        "-n",
        PATTERN,
      ]),
      await compare(toolbox, samples, "listFiles", { limit }, ["ls-files"]),
    ];
  } finally {
    await toolbox.close();
  }
}

async function compare(
  toolbox: TemporaryToolbox,
  samples: number,
  tool: string,
  request: { patterns?: string[]; limit: number },
  gitArgs: string[],
): Promise<FileSamples> {
  await install(toolbox, tool);
  const baseline = `git ${gitArgs[0]}`;
  const row: FileSamples = { tool, baseline, results: 0, toolMs: [], baselineMs: [] };
  for (let sample = 0; sample <= samples; sample++) {
    const start = performance.now();
    const printed = git(toolbox.workspace, ...gitArgs);
    const middle = performance.now();
    const result = unwrap(await toolbox.runTool(tool, request));
    const end = performance.now();

    if (asGitPrints(result as Found) !== printed)
      throw new Error(`${tool} and ${baseline} differ.`);
    if (sample === 0) row.results = printed.split("\n").length - 1;
    else {
      row.baselineMs.push(middle - start);
      row.toolMs.push(end - middle);
    }
  }
  return row;
}

type Found = { files?: string[]; matches?: { path: string; line: number; text: string }[] };

function asGitPrints({ files, matches = [] }: Found): string {
  const lines = files ?? matches.map(({ path, line, text }) => `${path}:${line}:${text}`);
  return lines.map((line) => `${line}\n`).join("");
}

async function install(toolbox: TemporaryToolbox, name: string): Promise<void> {
  const { resolve } = createRequire(import.meta.url);
  const read = (file: string): string =>
    readFileSync(resolve(`#template/packs/files/${name}/${file}`), "utf8");
  unwrap(
    await toolbox.writeTool({ name, source: read("impl.ts"), ...JSON.parse(read("tool.json")) }),
  );
}

/** Twenty files a folder and 500 a package, each of 60 lines; one in a hundred has a match. */
function buildRepository(root: string, files: number): void {
  const write = (path: string, text: string): void => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  };
  write(".gitignore", IGNORED.join("\n"));
  for (let file = 0; file < files; file++) {
    const home = `packages/package-${Math.floor(file / 500)}`;
    const lines = Array.from(
      { length: 60 },
      (_, n) => `export const value${n} = compute(${file}, "item");`,
    );
    if (file % 100 === 0) lines[30] = "// TODO: café orders need a retry";
    write(`${home}/src/module-${Math.floor(file / 20)}/file-${file}.ts`, `${lines.join("\n")}\n`);
    if (file % 500 === 0) write(`${home}/.gitignore`, "/lib\n*.snap\n");
    if (file % 50 === 0) write(`${home}/dist/file-${file}.js`, lines.join("\n"));
  }
  git(root, "init", "--quiet");
  git(root, "add", ".");
}

function git(cwd: string, ...args: string[]): string {
  const env = { PATH: process.env.PATH, HOME: cwd, GIT_CONFIG_NOSYSTEM: "1" };
  return execFileSync("git", args, {
    cwd,
    env,
    encoding: "utf8",
    maxBuffer: 2 ** 28,
    stdio: "pipe",
  });
}
