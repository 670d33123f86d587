import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished } from "vitest";
import { compileTool } from "#compiler";
import { attempt, DEFAULT_LIMITS } from "#core";
import { runBundle } from "#sandbox";
import { plant } from "../../../test/support/files.js";

/** Its node_modules holds the real packages that the tests import. */
export const repository = fileURLToPath(new URL("../../..", import.meta.url));

const known = {
  add: {
    requestSchema: {
      type: "object",
      properties: { a: { type: "number" }, b: { type: "number" } },
      required: ["a", "b"],
    },
    resultSchema: { type: "number" },
  },
  lookUp: { requestSchema: { type: "object" } },
};

export const surroundings = {
  limits: DEFAULT_LIMITS,
  schemasOf: async (names) =>
    Object.fromEntries(Object.entries(known).filter(([name]) => names.includes(name))),
};

export function compile(source, input = {}) {
  const packageRoot = join(tmpdir(), "toolkiln-no-such-toolbox");
  return compileTool({ name: "sample", source, packageRoot, ...surroundings, ...input });
}

/** A tool that takes no request and returns `expression`, after any other `code`. */
export const returning = (expression, code = "") =>
  `${code}\nexport async function run() { return ${expression}; }`;

/** A tool whose request is `type`, after any other `code`. */
export const taking = (type, code = "") =>
  `${code}\nexport type Request = ${type};\nexport const run = (request: Request) => 1;`;

export async function failureOf(work) {
  const result = await attempt(() => work);
  expect(result.ok, "it should have failed").toBe(false);
  return result.error;
}

export async function faultsOf(work) {
  const error = await failureOf(work);
  expect(error.code, error.message).toBe("check_failed");
  return error.details.diagnostics;
}

/** The one fault of a source. */
export async function faultOf(source, input) {
  const faults = await faultsOf(compile(source, input));
  expect(faults).toHaveLength(1);
  return faults[0];
}

export async function runInSandbox(code, request = {}, effects = async () => null) {
  const bundle = { key: code, code };
  const job = { name: "sample", bundle, request: JSON.stringify(request), effects };
  return (await runBundle({ ...job, limits: DEFAULT_LIMITS })).result;
}

/** A temporary folder that holds `tree`. */
export function folderWith(tree) {
  const root = mkdtempSync(join(tmpdir(), "toolkiln compiler é-"));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  plant(root, tree);
  return root;
}

/** The files of a small typed package, under `dir`. */
export function packageAt(dir, files, manifest = {}) {
  const name = dir.split("/").at(-1);
  const all = {
    "package.json": JSON.stringify({ name, version: "1.2.3", ...manifest }),
    "index.d.ts": "export const value: string;",
    ...files,
  };
  const present = Object.entries(all).filter(([, text]) => text !== undefined);
  return Object.fromEntries(present.map(([file, text]) => [`${dir}/${file}`, text]));
}

export function sourceMapOf(bundle) {
  const [, encoded] = /\n\/\/# sourceMappingURL=data:application\/json;base64,(.+)\n$/.exec(bundle);
  return JSON.parse(Buffer.from(encoded, "base64").toString());
}
