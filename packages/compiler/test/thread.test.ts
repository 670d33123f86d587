import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { buildSync } from "esbuild";
import { expect, onTestFinished, test, vi } from "vitest";
import { requestSchemaOf } from "#compiler";
import { compile, failureOf, faultOf, folderWith, repository, returning } from "./support.js";

test("a check that goes on too long is stopped, and the next one works", async () => {
  // Each alias has TypeScript build 100,000 strings, and it never polls for cancellation there.
  const aliases = Array.from(
    { length: 5000 },
    (_, n) => `type T${n} = \`${n}\${D}\${D}\${D}\${D}\${H}\`;`,
  );
  const digits = "type D = 0|1|2|3|4|5|6|7|8|9; type H = Exclude<D, 0>;";
  await compile(returning("1"));
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  let fault;
  faultOf(returning("1", digits + aliases.join("\n"))).then((found) => {
    fault = found;
  });
  while (!fault) {
    await sleep(500);
    vi.advanceTimersByTime(31_000);
  }
  vi.useRealTimers();
  expect(fault.message).toMatch(/takes over 30 ?s.* to check/);
  expect((await compile(returning("1"))).resultSchema).toEqual({ type: "number" });
});

test("nesting that overflows the stack is a failure of that one call", async () => {
  const nested = `${"[".repeat(100_000)}1${"]".repeat(100_000)}`;
  expect((await faultOf(returning(nested))).message).toContain("too deeply nested");
  expect(await failureOf(requestSchemaOf(nested))).toMatchObject({
    code: "invalid_argument",
    message: expect.stringContaining("too deeply nested"),
  });
  expect(await requestSchemaOf("string")).toEqual({ type: "string" });
});

test("another process, in another folder, builds the same bytes and then exits by itself", async () => {
  const source = returning('parse("a: 1")', 'import { parse } from "yaml";');
  const input = { name: "sample", source, packageRoot: repository };
  const host = join(repository, ".run", "compiler-host.mjs");
  const contents = `import { compileTool } from "#compiler"; import { DEFAULT_LIMITS } from "#core";
    const built = await compileTool({ ...${JSON.stringify(input)}, limits: DEFAULT_LIMITS });
    process.stdout.write(JSON.stringify(built));`;
  buildSync({
    stdin: { contents, resolveDir: repository },
    outfile: host,
    bundle: true,
    format: "esm",
    packages: "external",
    platform: "node",
    conditions: ["toolkiln-source"],
  });
  const cwd = folderWith({ "tsconfig.json": "{ broken" });
  const options = { cwd, encoding: "utf8", timeout: 120_000 };
  const { status, stdout } = spawnSync(process.execPath, [host], options);
  expect(status).toBe(0);
  expect(JSON.parse(stdout)).toEqual(await compile(source, input));
});
