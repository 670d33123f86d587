import { hash } from "node:crypto";
import { CODE_FILES, canonicalJson, type Manifest, normalizeText, type ToolContent } from "#core";

/** Part of format 1. Any change to this list, or to what is hashed, would void every approval. */
export const MANIFEST_FIELDS = [
  "purpose",
  "request",
  "signature",
  "docstring",
  "effects",
  "permissions",
  "maxTime",
  "maxCost",
  "maxMemory",
  "packages",
  "requestSchema",
  "resultSchema",
  "calls",
  "reach",
] as const satisfies (keyof Manifest)[];

/** The digest to which approval is tied. Key order, a BOM and CRLF line ends do not change it. */
export function digestOf({ name, manifest, files }: ToolContent): string {
  const hashes = CODE_FILES.map((file) => [file, sha256(normalizeText(files[file]))]);
  const covered = { name, manifest: manifestOf(manifest), files: Object.fromEntries(hashes) };
  return `sha256:${sha256(canonicalJson(covered))}`;
}

/** The covered fields alone. One that is absent is there as `undefined`. */
export function manifestOf(fields: Manifest): Manifest {
  const entries = MANIFEST_FIELDS.map((field) => [field, fields[field]]);
  return Object.fromEntries(entries) as Manifest;
}

export function isDigest(value: unknown): value is string {
  return typeof value === "string" && /^sha256:[\da-f]{64}$/.test(value);
}

export function sha256(text: string | Buffer): string {
  return hash("sha256", text);
}
