import { SourceMap, type SourceMapping } from "node:module";
import { trailerOf, trailerStart } from "#core";
import { BUNDLE_FILE } from "./protocol/boundary.js";

/** A frame of a stack trace, with its place in the tool's source: `impl.ts:12:9`. */
export interface SourceFrame {
  caller?: string;
  place: string;
}

const MAP_COMMENT = "\n//# sourceMappingURL=data:application/json;base64,";
const FRAME = /^ +at (?:(.{1,200}) \(|async )?([\w.]+):(\d+):(\d+)\)?$/gm;
/** The wrapper is Toolkiln's, and never what is wrong. */
const WRAPPER = "tool.ts";
const MOST_NAME = 300;

/** The map is often the larger part of a bundle, and only the host needs it. */
export function splitBundle(code: string): { script: string; map?: string } {
  const trailer = trailerStart(code);
  if (trailer >= 0) return { script: code.slice(0, trailer) };
  const at = code.lastIndexOf(MAP_COMMENT);
  const map = at < 0 ? undefined : code.slice(at + MAP_COMMENT.length).trimEnd();
  return map === undefined || map.includes("\n")
    ? { script: code }
    : { script: code.slice(0, at), map };
}

/** The frames that are the tool's own, or its packages'. */
export function mapStack(stack: string, code: string): SourceFrame[] {
  const frames = [...stack.matchAll(FRAME)].filter(([, , file]) => file === BUNDLE_FILE);
  const map = frames.length > 0 ? readMap(code) : undefined;
  const packageFileAt = packageFiles(code);
  return frames.flatMap(([, caller, file, line, column]) => {
    if (!map) return [{ caller, place: `${file}:${line}:${column}` }];
    const at = placeIn(map, Number(line), Number(column));
    if (at) return [{ caller, place: `${at.file.slice(0, MOST_NAME)}:${at.line}:${at.column}` }];
    const owner = packageFileAt(Number(line));
    return owner ? [{ caller, place: `${owner}, at ${file}:${line}:${column}` }] : [];
  });
}

/** Packages that are built apart have no map, but a comment heads each of their files. */
function packageFiles(code: string): (line: number) => string | undefined {
  const lines = trailerStart(code) < 0 ? [] : code.split(/[\n\u2028\u2029]/);
  return (line) =>
    lines
      .findLast((text, index) => index < line && text.startsWith("// node_modules/"))
      ?.slice("// ".length, MOST_NAME);
}

/** Lines and columns count from 1 in a stack, and from 0 in a map. */
export function placeIn(
  map: SourceMap,
  line: number,
  column: number,
): { file: string; line: number; column: number } | undefined {
  const entry: Partial<SourceMapping> = map.findEntry(line - 1, column - 1);
  const { generatedLine, originalSource, originalLine = 0, originalColumn = 0 } = entry;
  if (generatedLine !== line - 1 || typeof originalSource !== "string") return undefined;
  if (originalSource === WRAPPER) return undefined;
  return { file: originalSource, line: originalLine + 1, column: originalColumn + 1 };
}

/** A bundle is not trusted, so its map may be anything. */
export function readMap(code: string): SourceMap | undefined {
  try {
    const { map = "" } = splitBundle(code);
    const { sources, mappings } =
      trailerOf(code) ?? JSON.parse(Buffer.from(map, "base64").toString());
    if (typeof mappings !== "string" || !Array.isArray(sources)) return undefined;
    const blank = { version: 3, file: "", sourceRoot: "", names: [], sourcesContent: [] };
    return new SourceMap({ ...blank, sources, mappings });
  } catch {
    return undefined;
  }
}
