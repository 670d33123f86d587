import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { installedPackages } from "#compiler";
import { MAX, NODE_STAND_INS } from "#core";
import { link } from "../../../test/support/files.js";
import {
  compile,
  failureOf,
  faultOf,
  faultsOf,
  folderWith,
  packageAt,
  repository,
  returning,
  runInSandbox,
} from "./support.js";

const USES_LIB = returning("value", 'import { value } from "lib";');
const PLAIN = { "index.js": 'exports.value = "plain";' };

describe("a real package", () => {
  const { devDependencies } = JSON.parse(readFileSync(join(repository, "package.json"), "utf8"));

  test.each([
    [
      "papaparse",
      "Papa",
      `Papa.parse('a,b\\n1,"x,y"', { header: true }).data`,
      [{ a: "1", b: "x,y" }],
    ],
    [
      "date-fns",
      "{ addDays, format }",
      'format(addDays(new Date(2024, 1, 28), 1), "PP")',
      "Feb 29, 2024",
    ],
    ["yaml", "{ parse }", 'parse("a: [1, two]")', { a: [1, "two"] }],
    [
      "node-html-parser",
      "{ parse }",
      'parse("<p><b>a &amp; b</b></p>").querySelector("b")?.text',
      "a & b",
    ],
  ])("%s is typechecked, bundled and run", async (name, binding, expression, value) => {
    const source = returning(expression, `import ${binding} from "${name}";`);
    const { files, packages } = await compile(source, { packageRoot: join(repository, "unmade") });
    const bundle = files["bundle.js"];
    expect(packages[name]).toBe(devDependencies[name]);
    expect(await runInSandbox(bundle)).toEqual({ ok: true, value });
    expect(bundle).not.toMatch(/\.\.\/.*node_modules|\r/);
  });

  test("is held to its types, which bring no Node globals with them", async () => {
    const code = 'import Papa from "papaparse";';
    const fault = (expression) => faultOf(returning(expression, code), { packageRoot: repository });
    expect((await fault("Papa.unparse([]), Papa.missing")).message).toMatch(
      /^Property 'missing' does not exist on type 'typeof import\("@types\/papaparse/,
    );
    expect((await fault("process.pid")).message).toContain("no Node globals");
  });
});

describe("a bundle", () => {
  test.each([1, 2])(
    "of layout %i is the same wherever its packages lie, and whatever settings lie about",
    async (layout) => {
      const lib = (dir) =>
        packageAt(
          dir,
          {
            "index.js":
              'require("fs"); require("./node"); require("./node.js");\r\nexports.value = require("./data.json") + require("dep");\n//# sourceMappingURL=index.js.map',
            "index.js.map": '{"version":3,"sources":["/home/author/lib.ts"],"mappings":"AAAA"}',
            "data.json": '"a"',
            "node.js": 'require("os");\n//# sourceMappingURL=index.js.map',
          },
          { browser: { fs: false, "./node.js": false } },
        );
      const dep = (dir) =>
        packageAt(dir, { "index.js": 'module.exports = "b";' }, { version: "2.0.0" });
      const store = "node_modules/.pnpm/lib@1.2.3/node_modules";
      const layouts = [
        [".", { ...lib("node_modules/lib"), ...dep("node_modules/dep") }],
        [
          "a/b/unmade",
          {
            ...lib("node_modules/lib"),
            ...dep("node_modules/lib/node_modules/dep"),
            "a/b/tsconfig.json":
              '{"compilerOptions":{"target":"ES5","paths":{"lib":["./other.ts"]}}}',
            "a/b/other.ts": "export const value = 1;",
            "a/b/package.json": '{ "type": "module", "sideEffects": false }',
            "tsconfig.json": "{ broken",
          },
        ],
        [
          ".",
          {
            ...lib(`${store}/lib`),
            ...dep(`${store}/dep`),
            "node_modules/lib": link(".pnpm/lib@1.2.3/node_modules/lib"),
          },
        ],
        [
          "tools",
          {
            ...lib("my é 100%/lib"),
            ...dep("node_modules/dep"),
            "tools/node_modules/lib": link("../../my é 100%/lib"),
          },
        ],
      ];
      const built = [];
      for (const [toolbox, tree] of layouts) {
        const packageRoot = join(folderWith(tree), toolbox);
        const { notes, ...compiled } = await compile(USES_LIB, { packageRoot, layout });
        const isOutside = layout === 2 && toolbox.endsWith("unmade");
        expect(notes).toEqual(isOutside ? [expect.stringMatching(/lib was found outside/)] : []);
        built.push(compiled);
      }
      for (const other of built.slice(1)) expect(other).toEqual(built[0]);
      const bundle = built[0].files["bundle.js"];
      expect(built[0].packages).toEqual({ dep: "2.0.0", lib: "1.2.3" });
      expect(bundle).toContain("\n// node_modules/lib/index.js\n");
      expect(await runInSandbox(bundle)).toEqual({ ok: true, value: "ab" });
    },
  );

  test("follows a package that changes", async () => {
    const packageRoot = folderWith(packageAt("node_modules/lib", PLAIN));
    expect((await compile(USES_LIB, { packageRoot })).resultSchema).toEqual({ type: "string" });
    writeFileSync(join(packageRoot, "node_modules/lib/index.d.ts"), "export const value: boolean;");
    expect((await compile(USES_LIB, { packageRoot })).resultSchema).toEqual({ type: "boolean" });
  });

  test("counts a package's fetch, where it is permitted, and its randomness", async () => {
    const files = { "index.js": "exports.value = fetch(Math.random());" };
    const packageRoot = folderWith(packageAt("node_modules/lib", files));
    const source = `${USES_LIB} export const permissions = { net: ["x.com"] };`;
    expect(await compile(source, { packageRoot })).toMatchObject({
      effects: ["std::fetch"],
      random: true,
    });
  });

  test("is refused past its limit", async () => {
    const files = { "index.js": `exports.value = "${"x".repeat(MAX.bundleBytes)}";` };
    const packageRoot = folderWith(packageAt("node_modules/lib", files));
    expect(await failureOf(compile(USES_LIB, { packageRoot }))).toMatchObject({
      code: "too_large",
      details: { what: "bundle" },
    });
  });
});

test.each([
  ["is missing", undefined, /lib is not installed.*npm install --ignore-scripts lib$/],
  [
    "has no types",
    { ...PLAIN, "index.d.ts": undefined },
    /npm install --ignore-scripts @types\/lib$/,
  ],
  ["has only types", {}, /No code is installed for "lib".*npm install --ignore-scripts lib$/],
  [
    "needs Node",
    { "index.js": 'import "node:net"; export const value = "";' },
    /lib needs Node's "node:net".*pure-JavaScript/,
  ],
  [
    "lacks a dependency",
    { "index.js": 'require("gone");' },
    /lib needs gone.*npm install --ignore-scripts gone$/,
  ],
  [
    "is native",
    { "index.js": 'require("./a.node");', "a.node": "" },
    /lib cannot be bundled.*\.node/,
  ],
  ["reaches outside", { "index.js": 'require("../../private.json");' }, /in no package/],
  ["imports std:", { "index.js": 'require("std:fs");' }, /lib cannot be bundled.*std:fs/],
])("a package that %s gets advice, at its import", async (_, files, message) => {
  const packageRoot = folderWith({
    "package.json": '{ "name": "host" }',
    "private.json": "1",
    ...(files && packageAt("node_modules/lib", files)),
  });
  const fault = await faultOf(USES_LIB, { packageRoot });
  expect(fault).toMatchObject({ line: 1, column: 23, message: expect.stringMatching(message) });
});

test("a missing package that package.json lists is advised one install of everything", async () => {
  const packageRoot = folderWith({ "package.json": '{ "dependencies": { "lib": "1" } }' });
  const { message } = await faultOf(USES_LIB, { packageRoot });
  expect(message.split("Run this in ")[1]).toBe(`${packageRoot}: npm install --ignore-scripts`);
});

describe("a package", () => {
  const withLib = (files, manifest?) =>
    compile(USES_LIB, { packageRoot: folderWith(packageAt("node_modules/lib", files, manifest)) });
  const resultOf = async (files, manifest?) => {
    const ran = await runInSandbox((await withLib(files, manifest)).files["bundle.js"]);
    return ran.ok ? ran.value : ran.error.message;
  };

  test.each([
    ['Buffer.from("é").toString("hex")', "c3a9"],
    ["[process.env, process.versions, typeof process.nextTick]", [{}, {}, "function"]],
    ['require("node:path").join("a", "../b")', "b"],
    ['require("util").format("%s:%d", "a", 1)', "a:1"],
    ['new (require("stream").Readable)() instanceof require("events")', true],
    ['require("stream").name', "Stream"],
    ['require("buffer").Buffer === Buffer', true],
    ['require("stream/web").ReadableStream === ReadableStream', true],
    ['((z) => `${z.gunzipSync(z.gzipSync("a"))}`)(require("zlib"))', "a"],
    ['require("url").parse("http://a/b?c=d", true).query.c', "d"],
    ['new Promise((done) => require("timers").setImmediate(done, "late"))', "late"],
  ])("has %s", async (expression, value) => {
    expect(await resultOf({ "index.js": `exports.value = ${expression};` })).toEqual(value);
  });

  test("can require every stand-in", async () => {
    const sizes = NODE_STAND_INS.map((name) => `Object.keys(require("${name}")).length`);
    const code = `exports.value = [${sizes}].map(Boolean);`;
    expect(await resultOf({ "index.js": code })).toEqual(NODE_STAND_INS.map(() => true));
  });

  test("that requires a module for I/O gets a note, and fails only if it comes to that", async () => {
    const files = (call) => ({
      "index.js": `exports.save = () => require("fs"); exports.value = ${call};`,
    });
    expect((await withLib(files(1))).notes).toEqual([expect.stringMatching(/lib uses Node's fs/)]);
    expect(await resultOf(files(1))).toBe(1);
    expect(await resultOf(files("exports.save()"))).toContain(`It needs Node's "fs"`);
  });

  test("gives its build for browsers, unless that needs a page and the other needs no I/O", async () => {
    const builds = (browser, node) => [
      {
        "index.js": `exports.value = "node"; ${node}`,
        "web.js": `exports.value = "web"; ${browser}`,
      },
      { browser: "web.js" },
    ];
    const page = "exports.parse = () => new DOMParser();";
    expect(await resultOf(...builds("", ""))).toBe("web");
    expect(await resultOf(...builds(page, ""))).toBe("node");
    expect(await resultOf(...builds(page, 'exports.save = () => require("fs");'))).toBe("web");
  });

  test("that loads a .wasm file fails the check", async () => {
    const code = 'exports.value = WebAssembly.instantiate(locate("engine.wasm"));';
    const [fault] = await faultsOf(withLib({ "index.js": code, "engine.wasm": "" }));
    expect(fault).toMatchObject({
      line: 1,
      message: expect.stringMatching(/engine.wasm.*WebAssembly/),
    });
  });

  test("is named in a stack trace", async () => {
    const { files } = await withLib({ "index.js": "exports.value = null.a;" });
    const { error } = await runInSandbox(files["bundle.js"]);
    expect(JSON.stringify(error)).toContain("node_modules/lib/index.js");
  });
});

test("a package's types cannot load the DOM", async () => {
  const types = '/// <reference lib="dom" />\nexport const value: string;';
  const packageRoot = folderWith(packageAt("node_modules/lib", { ...PLAIN, "index.d.ts": types }));
  const fault = await faultOf(`${USES_LIB} document.title;`, { packageRoot });
  expect(fault.message).toContain("Cannot find name 'document'");
});

test("a broken package.json is named, and troubles no tool without packages", async () => {
  const packageRoot = folderWith({
    "package.json": "{ oops",
    ...packageAt("node_modules/lib", PLAIN),
  });
  expect((await failureOf(installedPackages(packageRoot))).message).toMatch(
    /package.json is not valid JSON/,
  );
  expect((await failureOf(compile(USES_LIB, { packageRoot }))).message).toContain("package.json");
  expect(await compile(returning("1"), { packageRoot })).toEqual(await compile(returning("1")));
});

test("installedPackages lists the dependencies that are there", async () => {
  const dependencies = { lib: "^1", absent: "^1", "@types/lib": "^1", "../tools": "^1" };
  const root = folderWith({
    "tools/package.json": `\uFEFF${JSON.stringify({ dependencies })}`,
    ...packageAt("node_modules/lib", PLAIN),
    ...packageAt("node_modules/unlisted", PLAIN),
    ...packageAt("node_modules/@types/lib", {}),
  });
  expect(await installedPackages(join(root, "tools"))).toEqual({ lib: "1.2.3" });
  expect(await installedPackages(join(root, "unmade"))).toEqual({});
});

test.for([
  ["CommonJS", 'exports.b = () => "b"; exports.a = function () { return this.b(); };'],
  ["ES", 'export const a = () => "b"; export const unused = () => "left out";'],
])("a function is called on the namespace of a %s module", async ([, code]) => {
  const files = { "index.js": code, "index.d.ts": "export function a(): string;" };
  const packageRoot = folderWith(packageAt("node_modules/lib", files));
  const built = await compile(returning("lib.a()", 'import * as lib from "lib";'), { packageRoot });
  expect(await runInSandbox(built.files["bundle.js"])).toEqual({ ok: true, value: "b" });
  expect(built.files["bundle.js"]).not.toContain("left out");
});
