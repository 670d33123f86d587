/** A toolbox's folder of modules that its tools import as `#shared/name`. */
export const SHARED_FOLDER = "_shared";

const SHARED_FILE = new RegExp(`^${SHARED_FOLDER}/[\\w-]+\\.ts$`);

export function isSharedFile(file: string): boolean {
  return SHARED_FILE.test(file);
}

/** The source of shared modules, by file: `_shared/name.ts`. */
export type SharedSources = Record<string, string>;

/**
 * What ends the bundle of a tool with packages or shared modules. Each text in it is stored as a
 * list of lines, so that git shows a small change as a small one.
 */
export interface Trailer {
  shared: SharedSources;
  /** The source map of the tool's own code, which comes first in the bundle. */
  sources: string[];
  mappings: string;
}

type Stored = { shared: Record<string, string[]>; sources: string[]; mappings: string[] };

const START = "\n//# toolkiln\n";
const END = "\n//}\n";

export function withTrailer(script: string, { shared, sources, mappings }: Trailer): string {
  const stored: Stored = {
    shared: mapValues(shared, (source) => source.split("\n")),
    sources,
    mappings: mappings.split(";"),
  };
  // These two end a comment, and JSON leaves them as they are.
  const json = JSON.stringify(stored, null, 1)
    .replaceAll("\u2028", "\\u2028")
    .replaceAll("\u2029", "\\u2029");
  return `${script}${START}${json.replace(/^/gm, "//")}\n`;
}

/** Where a bundle's trailer starts, or -1. */
export function trailerStart(bundle: string): number {
  return bundle.endsWith(END) ? bundle.lastIndexOf(START) : -1;
}

/** A bundle is not trusted, so a trailer that makes no sense counts as none. */
export function trailerOf(bundle: string): Trailer | undefined {
  const start = trailerStart(bundle);
  if (start < 0) return undefined;
  try {
    const stored: Stored = JSON.parse(bundle.slice(start + START.length).replace(/^\/\//gm, ""));
    if (!Object.keys(stored.shared).every(isSharedFile)) return undefined;
    return {
      shared: mapValues(stored.shared, (lines) => lines.join("\n")),
      sources: stored.sources.map(String),
      mappings: stored.mappings.join(";"),
    };
  } catch {
    return undefined;
  }
}

function mapValues<From, To>(
  record: Record<string, From>,
  change: (value: From) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));
}
