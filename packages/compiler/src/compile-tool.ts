import {
  type CodeFiles,
  Failure,
  formatBytes,
  invalidArgument,
  type JsonSchema,
  type Limits,
  MAX,
  type Manifest,
  normalizeText,
  parseName,
  type SharedSources,
  sliced,
} from "#core";
import { bundleTool, type Layout } from "./bundle/bundle.js";
import { checkWithCalls, type SchemasOf, schemasFor } from "./calls.js";
import type { CheckedTool } from "./check/tool.js";
import { inChecker } from "./checker-thread.js";
import { handleText, handleTypesText, wrapperText } from "./template.js";

export interface ToolInput {
  name: string;
  source: string;
  /** The type that the source's `Request` must be. Default: whatever it is. */
  request?: string;
  limits: Limits;
  /** The toolbox, which need not exist. Packages come from its node_modules, or one above it. */
  packageRoot: string;
  schemasOf: SchemasOf;
  /** The text of a shared module, such as `_shared/http.ts`, if there is one. */
  readShared?(file: string): Promise<string | undefined>;
  /** To rebuild a tool that was saved in an older one. Default: the newest. */
  layout?: Layout;
  /** Spell every type as `unknown` where it recurs, to rebuild a tool that was saved that way. */
  flatTypes?: boolean;
}

/** A tool's files, and the part of its manifest that the source decides. */
export interface Compiled extends Omit<Manifest, keyof Limits | "purpose" | "reach"> {
  files: CodeFiles;
  /** The tool, or a package in its bundle, uses randomness. */
  random: boolean;
  /** What its author should know of its packages. */
  notes: string[];
}

/**
 * Checks a tool's source and builds its files, running none of it. The same input and package
 * versions give the same bytes anywhere. Throws `check_failed`, `invalid_argument` or `too_large`.
 */
export async function compileTool(input: ToolInput): Promise<Compiled> {
  const { packageRoot, flatTypes = false } = input;
  const name = parseName(input.name);
  const source = parseCode("source", input.source);
  const request = input.request === undefined ? undefined : parseRequest(input.request);
  const calls = await schemasFor(await inChecker("permittedTools", source), input.schemasOf);
  const shared = await sharedModulesOf(source, input);
  const check = (flatCalls: boolean): Promise<CheckedTool> =>
    inChecker("checkTool", { source, shared, request, packageRoot, calls, flatCalls, flatTypes });
  const checked = await (flatTypes ? check(true) : checkWithCalls(calls, check));
  const { imports, effects, random, ...described } = checked;
  const wrapper = wrapperText(input.limits);
  const job = { source, wrapper, shared, packageRoot, imports };
  const { bundle, packages, notes } = await bundleTool(job, input.layout);

  // A package is checked by its declarations, so only its text can tell what it does.
  const packagesMention = (pattern: RegExp): boolean =>
    Object.keys(packages).length > 0 && pattern.test(bundle);
  const packageFetches = checked.permissions.net?.length && packagesMention(/\bfetch\b/);
  return {
    ...described,
    files: {
      "impl.ts": source,
      "tool.ts": wrapper,
      "bundle.js": bundle,
      "index.mjs": handleText(name),
      "index.d.mts": await sliced(() => handleTypesText(checked, flatTypes)),
    },
    effects: packageFetches ? [...new Set(["std::fetch" as const, ...effects])] : effects,
    packages,
    calls,
    notes,
    random: random || packagesMention(/\bMath\.random\b|\b(getRandomValues|randomUUID)\b/),
  };
}

/** The shared modules that a source imports, directly or not. The check reports a missing one. */
async function sharedModulesOf(source: string, { readShared }: ToolInput): Promise<SharedSources> {
  const found = new Map<string, string>();
  const texts = [source];
  for (const text of texts) {
    for (const file of text.includes("#shared/") ? await inChecker("sharedImports", text) : []) {
      const given = found.has(file) ? undefined : await readShared?.(file);
      if (given === undefined) continue;
      const code = parseCode(file, given);
      found.set(file, code);
      texts.push(code);
    }
  }
  return Object.fromEntries([...found].sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** The schema of a request's type text. Throws `invalid_argument` unless it is one JSON type. */
export async function requestSchemaOf(typeText: string): Promise<JsonSchema> {
  return inChecker("requestSchemaOf", parseRequest(typeText));
}

function parseRequest(given: unknown): string {
  return parseCode("request", given).trim();
}

/**
 * Code as it is checked and saved: well-formed text with LF line ends. A lone CR becomes LF too,
 * since it ends a line for JavaScript but would overwrite one on a reviewer's terminal.
 */
export function parseCode(argument: string, given: unknown): string {
  if (typeof given !== "string") throw invalidArgument(argument, "TypeScript text", given);
  // Not even dropping a CR from every line could bring a text of twice the limit within it.
  const hopeless = given.length > 2 * MAX.sourceBytes;
  const bytes = hopeless ? undefined : Buffer.from(normalizeText(given).replaceAll("\r", "\n"));
  if (bytes && bytes.length <= MAX.sourceBytes) return bytes.toString();
  throw new Failure(
    "too_large",
    `The ${argument} is over the limit of ${formatBytes(MAX.sourceBytes)}. Make it shorter, and pass any data in a request.`,
    { what: argument, limit: MAX.sourceBytes },
  );
}
