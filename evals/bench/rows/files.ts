// The files pack's grep and listFiles, through runTool, against git on the same tree.

import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { unwrap } from "#core";
import type { TemporaryToolbox } from "#toolkiln";
import { atMost, type Finding } from "../harness/findings.js";
import { temporaryToolbox } from "../harness/product.js";
import { watched } from "../harness/stalls.js";
import { closing } from "../harness/task-process.js";
import { inTurn, timed } from "../harness/timing.js";

const FILES = 20_000;
/** What a tool may take on top of three times git's time. */
const GRACE_MS = 200;
const PATTERN = "TODO.*retry";
const IGNORED = [
  ...["node_modules/", "dist/", "coverage/", "/tmp", ".cache/", "**/generated/*.js", ".DS_Store"],
  ...["log", "tmp", "swp", "pyc", "o", "class", "tgz", "tsbuildinfo"].map((kind) => `*.${kind}`),
  "!keep.log",
];

export function measure(): Promise<Finding[]> {
  return closing(temporaryToolbox(), async (toolbox) => {
    buildRepository(toolbox.workspace, FILES);
    const limit = FILES * 2;
    return [
      await compare(toolbox, "grep", { patterns: [PATTERN], limit }, ["grep", "-n", PATTERN]),
      await compare(toolbox, "listFiles", { limit }, ["ls-files"]),
    ];
  });
}

async function compare(
  toolbox: TemporaryToolbox,
  tool: string,
  request: { patterns?: string[]; limit: number },
  gitArgs: string[],
): Promise<Finding> {
  await install(toolbox, tool);
  const withGit = (): string => git(toolbox.workspace, ...gitArgs);
  const withTool = async (): Promise<string> =>
    asGitPrints(unwrap(await toolbox.runTool(tool, request)) as Found);
  const printed = withGit();

  const series = await inTurn(
    [
      { label: tool, sample: timed(watched(withTool), printed) },
      { label: `git ${gitArgs[0]}`, sample: timed(withGit, printed) },
    ],
    { rounds: 9 },
  );
  const [ours, baseline] = series;
  const share = ours.median / (3 * baseline.median + GRACE_MS);
  const verdicts = [atMost(1, `ratio to 3 times git, plus ${GRACE_MS} ms`, share)];
  return { work: `${tool} on a tree of 20,000 files`, series, verdicts };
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
