import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import {
  expectHostToWork,
  expectTypesToResolve,
  sh,
  shell,
  snapshot,
  tarball,
} from "./support/install.js";

const MANAGERS = ["pnpm@12.30.1", "@yarnpkg/cli-dist@4.19.0"];
const NODE_MAJOR = Number.parseInt(process.versions.node, 10);
const COMPILES = NODE_MAJOR === 20;

const scratch = mkdtempSync(join(tmpdir(), "toolkiln-managers-"));
let packed;
let run;

beforeAll(async () => {
  await snapshot(join(scratch, "repository"));
  packed = await tarball(join(scratch, "repository"));
  await sh(scratch, "npm", "install", "--prefix", "managers", ...MANAGERS);
  const inScratch = shell({
    // In CI both would refuse to change a lockfile.
    CI: undefined,
    YARN_ENABLE_IMMUTABLE_INSTALLS: "false",
    XDG_CACHE_HOME: join(scratch, "cache"),
    XDG_DATA_HOME: join(scratch, "data"),
    YARN_GLOBAL_FOLDER: join(scratch, "yarn"),
    YARN_ENABLE_TELEMETRY: "false",
    YARN_NPM_REGISTRY_SERVER: (await sh(scratch, "npm", "config", "get", "registry")).trim(),
  });
  run = (project, manager, ...args) =>
    inScratch(project, join(scratch, "managers/node_modules/.bin", manager), ...args);
});

afterAll(() => rmSync(scratch, { recursive: true, force: true }));

function newProject(name) {
  const project = join(scratch, name);
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), '{ "private": true, "type": "module" }');
  return project;
}

/** The settings that a refusal quotes. */
async function settingsIn(refused) {
  const { error } = JSON.parse(await refused.catch(({ message }) => message.match(/^\{.*/m)[0]));
  return error.message.match(/(?<=(set|and) `)[^`]+: [^`]+/g);
}

/** Compiling takes minutes, so on Node 20 this checkout's binary stands in for the install script. */
function lendBinary(project) {
  const home = (from) => dirname(createRequire(from).resolve("isolated-vm"));
  const installed = home(realpathSync(join(project, "node_modules/toolkiln/package.json")));
  cpSync(join(home(import.meta.url), "out"), join(installed, "out"), { recursive: true });
}

async function expectAllToWork(project, manager) {
  const toolkiln = (...args) => run(project, manager, "toolkiln", ...args);
  expect(await toolkiln("doctor")).toContain("A small tool was checked, tested, saved and run");
  await expectHostToWork(project);
  await toolkiln("init", "own");
  expect(existsSync(join(project, "own/.gitignore"))).toBe(true);
}

describe("pnpm", () => {
  let project;
  const pnpm = (...args) => run(project, "pnpm", ...args);

  beforeAll(async () => {
    project = newProject("pnpm");
    await expect(pnpm("add", packed, "typescript@5.8.3", "@types/node@20")).rejects.toThrow(
      "ERR_PNPM_IGNORED_BUILDS",
    );
  });

  test.runIf(NODE_MAJOR >= 24)("works with no build approved, and with both", async () => {
    await expectAllToWork(project, "pnpm");
    await pnpm("approve-builds", "esbuild", "isolated-vm");
    expect(await pnpm("toolkiln", "run", "double", '{"n":2}', "--dir", "tools")).toBe("4\n");
  });

  test.runIf(NODE_MAJOR < 24)("works with the settings that doctor names", async () => {
    const settings = await settingsIn(pnpm("toolkiln", "doctor", "--json"));
    expect(settings).toEqual([
      `overrides: { isolated-vm: ${COMPILES ? "^5.0.4" : "^6.2.0"} }`,
      "allowBuilds: { isolated-vm: true, esbuild: true }",
    ]);
    writeFileSync(join(project, "pnpm-workspace.yaml"), settings.join("\n"));
    await pnpm("install", ...(COMPILES ? ["--ignore-scripts"] : []));
    if (COMPILES) lendBinary(project);
    await expectAllToWork(project, "pnpm");
  });

  // Yarn's node_modules is laid out as npm's is, so only pnpm's links can differ.
  test("the types resolve", () => expectTypesToResolve(project));

  test("doctor reports a damaged installation, and still makes its other checks", async () => {
    rmSync(join(project, "node_modules/toolkiln/dist/workers/checker.cjs"));
    await expect(pnpm("toolkiln", "doctor")).rejects.toThrow(
      /Trial +✗ Cannot find module .*checker\.cjs.*Reinstall Toolkiln\.\nToolbox +✓/s,
    );
  });
});

describe("Yarn", () => {
  let project;
  const yarn = (...args) => run(project, "yarn", ...args);

  beforeAll(async () => {
    project = newProject("yarn project");
    await yarn("add", `toolkiln@${packed}`);
  });

  test("under Plug'n'Play the command and every entry point name the setting", async () => {
    const advice = "In .yarnrc.yml, set `nodeLinker: node-modules`, then run `yarn install`.";
    for (const command of [["doctor"], ["run", "double"]]) {
      const { message } = await yarn("toolkiln", ...command).catch((error) => error);
      expect(message.split("\n").slice(1)).toEqual([
        `✗ Toolkiln cannot work under Yarn's Plug'n'Play. ${advice} [sandbox_error]`,
        "",
      ]);
    }
    for (const entry of ["", "/terminal", "/testing", "/agents", "/mcp"]) {
      writeFileSync(join(project, "entry.mjs"), `import "toolkiln${entry}";`);
      await expect(yarn("node", "entry.mjs")).rejects.toThrow(advice);
    }
  });

  test("works with the settings that doctor names", async () => {
    const doctor = () => settingsIn(yarn("toolkiln", "doctor", "--json"));
    writeFileSync(join(project, ".yarnrc.yml"), (await doctor()).join("\n"));
    await yarn("install");
    if (NODE_MAJOR < 24) {
      const settings = JSON.parse(`{${await doctor()}}`);
      expect(settings).toEqual({
        resolutions: { "isolated-vm": COMPILES ? "^5.0.4" : "^6.2.0" },
        dependenciesMeta: { "isolated-vm": { built: true } },
      });
      const manifest = join(project, "package.json");
      writeFileSync(
        manifest,
        JSON.stringify({ ...JSON.parse(readFileSync(manifest, "utf8")), ...settings }),
      );
      await yarn("install", ...(COMPILES ? ["--mode=skip-build"] : []));
      if (COMPILES) lendBinary(project);
    }
    await expectAllToWork(project, "yarn");
  });
});
