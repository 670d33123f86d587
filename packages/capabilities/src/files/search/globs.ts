import picomatch from "picomatch";

/** A tool's globs. Paths are relative to the folder searched. */
export interface GlobFilter {
  takesFile(path: string): boolean;
  /** False if nothing inside the folder can match. */
  entersFolder(path: string): boolean;
}

// With the `s` flag, wildcards also match a line break in a name.
const OPTIONS = { dot: true, nonegate: true, posix: true, flags: "s" };

/** With only exclusions, everything else matches. Excluding a folder excludes what is in it. */
export function globFilter(globs: string[]): GlobFilter {
  const excluded = globs.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1));
  const included = globs.filter((glob) => !glob.startsWith("!"));
  if (included.length === 0 && excluded.length > 0) included.push("**");

  const includes = included.includes("**") ? () => true : picomatch(included, OPTIONS);
  const excludes = picomatch(excluded, OPTIONS);
  const excludesFolder = picomatch(
    excluded.map((glob) => glob.replace(/\/$/, "")).filter((glob) => !/(^|\/)\*$/.test(glob)),
    OPTIONS,
  );
  const bases = included.map(fixedFolder);
  return {
    takesFile: (path) => includes(path) && !excludes(path),
    entersFolder: (path) =>
      bases.some((base) => base.startsWith(`${path}/`) || `${path}/`.startsWith(base)) &&
      !excludesFolder(path),
  };
}

/** The `src/` of `src/*.ts`. */
function fixedFolder(glob: string): string {
  return /^(?:\.\/)*((?:[\w .-]+\/)*)/.exec(glob)?.[1] ?? "";
}
