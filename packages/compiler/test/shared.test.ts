import { expect, test } from "vitest";
import { trailerOf } from "#core";
import { compile, faultOf, folderWith, packageAt, returning, runInSandbox } from "./support.js";

const from = (modules) => ({
  readShared: async (file) => modules[file.slice("_shared/".length, -3)],
});
const HTTP = `import { readFile } from "std:fs";
export const get = async (path: string) => (await fetch(\`https://a.example/\${path}\`)).text();
export const load = (path: string) => readFile(path);
export const twice = (n: number) => n * 2;`;
const using = (names, expression) =>
  returning(expression, `import { ${names} } from "#shared/http";`);

test("shared modules may import each other and packages, and the bundle carries their sources", async () => {
  const modules = {
    a: 'import { b } from "#shared/b";\r\nexport const a = `\u2028${b}`; // */',
    b: 'import { value } from "lib"; import "#shared/a"; export const b = value;',
    unused: "not even TypeScript",
  };
  const packageRoot = folderWith(
    packageAt("node_modules/lib", { "index.js": 'exports.value = "v";' }),
  );
  const source = returning("a", 'import { a } from "#shared/a";');
  const { files, packages } = await compile(source, { ...from(modules), packageRoot });
  expect(packages).toEqual({ lib: "1.2.3" });
  expect(trailerOf(files["bundle.js"]).shared).toEqual({
    "_shared/a.ts": modules.a.replace("\r", ""),
    "_shared/b.ts": modules.b,
  });
  expect(await runInSandbox(files["bundle.js"])).toEqual({ ok: true, value: "\u2028v" });
});

test("a tool needs permission for the shared functions that it can reach, and no others", async () => {
  const shared = from({ http: HTTP });
  expect((await compile(using("twice", "twice(1)"), shared)).effects).toEqual([]);
  const fetching = using("get", "get('a')");
  expect(await faultOf(fetching, shared)).toMatchObject({
    file: "_shared/http.ts",
    line: 2,
    message: expect.stringContaining("net"),
  });
  const permitted = `${fetching} export const permissions = { net: ["a.example"] };`;
  expect((await compile(permitted, shared)).effects).toEqual(["std::fetch"]);
});

test.each([
  ["a type error", "export const twice: number = '';", /not assignable/],
  ["a syntax error", "export const twice = ;", /Expression expected/],
  ["@ts-ignore", "// @ts-ignore\nexport const twice = 1;", /hide errors/],
  ["a path", 'export { twice } from "../secret.js";', /cannot import/],
  ["a missing module", 'export { twice } from "#shared/gone";', /no _shared\/gone.ts/],
])("%s in a shared module is a fault at its own line", async (_, http, message) => {
  expect(await faultOf(using("twice", "String(twice)"), from({ http }))).toMatchObject({
    file: "_shared/http.ts",
    line: 1,
    message: expect.stringMatching(message),
  });
});

test.each(["#shared/../a", "#shared/a/b", "#shared/a.ts"])(
  "%s names no shared module",
  async (name) => {
    const fault = await faultOf(returning("1", `import "${name}";`), {
      readShared: async () => "",
    });
    expect(fault.message).toContain('as "#shared/name"');
  },
);

test("a request's type may come from a shared module", async () => {
  const source = `import type { Person } from "#shared/types";
    export type Request = { who: Person };
    export const run = ({ who }: Request) => who.name;`;
  const built = await compile(source, from({ types: "export interface Person { name: string }" }));
  expect(JSON.stringify(built.requestSchema)).toContain('"name":{"type":"string"}');
});

test("a stack trace gives the line in a shared module", async () => {
  const http = "export function twice(): number {\n  throw new Error('no');\n}";
  const { files } = await compile(using("twice", "twice()"), from({ http }));
  const { error } = await runInSandbox(files["bundle.js"]);
  expect(JSON.stringify(error)).toContain("_shared/http.ts:2:9");
});

test("a bundle carries its shared modules' sources whichever layout is asked for", async () => {
  const { files } = await compile(using("twice", "twice(1)"), {
    ...from({ http: HTTP }),
    layout: 1,
  });
  expect(trailerOf(files["bundle.js"]).shared).toEqual({ "_shared/http.ts": HTTP });
});
