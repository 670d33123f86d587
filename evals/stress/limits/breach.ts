import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type ErrorCode, type Options, type Permissions, type Result, unwrap } from "#core";
import type { WriteToolInput } from "#toolbox";
import { ACCEPT, type Site } from "../rig/site.js";

export const MB = 2 ** 20;

export type Attempt = () => Promise<Result<unknown>>;

/** A way to go past a stated limit, and how that must be refused. */
export interface Breach {
  limit: string;
  code: ErrorCode;
  message: RegExp;
  /** The limit shows only after much real work, so no time is promised. */
  laborious?: true;
  /** Makes the input and the tools, which is no part of what is measured. */
  prepare(site: Site, origin: string): Attempt | Promise<Attempt>;
}

/** A tool that takes any request, and has `body` as the body of its `run`. */
export function toolOf(body: string, permissions: Permissions = {}): WriteToolInput {
  const modules = ["fs", "tools", "llm"].filter((name) => body.includes(`${name}.`));
  const source = `${modules.map((name) => `import * as ${name} from "std:${name}";`).join("\n")}
export type Request = { value?: unknown };
export const permissions = ${JSON.stringify(permissions)};
export async function run(): Promise<unknown> { ${body} }`;
  return { name: "probe", purpose: "Goes too far.", source, ...ACCEPT };
}

export function saving({ toolbox }: Site, change: Partial<WriteToolInput>): Attempt {
  return () => toolbox.writeTool({ ...toolOf("return null;"), ...change });
}

export async function running(
  { toolbox }: Site,
  tool: WriteToolInput,
  value?: unknown,
  options?: Options,
): Promise<Attempt> {
  unwrap(await toolbox.writeTool(tool));
  return () => toolbox.runTool(tool.name, { value }, options);
}

/** Eight gigabytes of zeros, which take no room on the disk. */
export function hugeFile(dir: string, name: string): string {
  const path = join(dir, name);
  writeFileSync(path, "");
  truncateSync(path, 8192 * MB);
  return path;
}
