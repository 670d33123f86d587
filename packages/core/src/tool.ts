import type { JsonSchema } from "./json.js";
import type { Limits } from "./limits.js";
import type { Permissions, Reach, ToolEffect } from "./permissions.js";

/** The files of a tool that its digest covers. */
export const CODE_FILES = ["impl.ts", "tool.ts", "bundle.js", "index.mjs", "index.d.mts"] as const;

/** Their text, with LF line ends and no BOM. */
export type CodeFiles = Record<(typeof CODE_FILES)[number], string>;

/** How to call a tool. */
export interface CallSchemas {
  requestSchema: JsonSchema;
  resultSchema?: JsonSchema;
}

/** The part of meta.json that is approved with the code. The digest covers every field. */
export interface Manifest extends Limits {
  purpose: string;
  /** The request's type, as TypeScript text. */
  request: string;
  requestSchema: JsonSchema;
  resultSchema: JsonSchema;
  signature: string;
  docstring?: string;
  effects: ToolEffect[];
  permissions: Permissions;
  /** The version of each npm package in the bundle. */
  packages: Record<string, string>;
  /** The schemas of the tools in `permissions.tools`, as they were when this one was built. */
  calls: Record<string, CallSchemas>;
  reach: Reach;
}

/** meta.json. */
export interface ToolMeta extends Manifest {
  format: 1;
  version: number;
  digest: string;
  /** When this version was saved, in ISO 8601. */
  createdAt: string;
  uses: number;
  lastUsedAt: string | null;
}

/** Everything that a digest covers. */
export interface ToolContent {
  name: string;
  manifest: Manifest;
  files: CodeFiles;
}

/** A saved tool, as the catalog shows it. */
export interface ToolEntry {
  name: string;
  dir: string;
  module: { signature: string; docstring?: string; effects: ToolEffect[] };
  /** Blank where a broken tool's meta.json cannot be read. */
  meta: ToolMeta;
  /** Approved in `home`, or trusted. A tool with effects runs only if it is. */
  approved: boolean;
  /** Why the tool will not run, if it will not. */
  broken?: string;
  /** The shared modules that have changed since it was saved. It runs with them as they were. */
  sharedChanged?: string[];
}
