// The conflict markers that a merge leaves in a file, in any of git's styles and marker sizes.

/** A file as each side of its conflicts has it. Only diff3 and zdiff3 give `base`. */
export interface Sides {
  ours: string;
  theirs: string;
  base?: string;
}

const SIDES = ["ours", "base", "theirs"] as const;
const MARKER = /^([<|=>])\1{6,}(?= |$)/;
/** A row of `=` or `|` alone is common in text, and says nothing. */
const OUTER_MARKER = /^(?:<{7,}|>{7,})(?: |$)/m;

/** The numbers of the lines that open or close a conflict. */
export function markerLines(text = ""): number[] {
  if (!OUTER_MARKER.test(text)) return [];
  return text.split("\n").flatMap((line, index) => (OUTER_MARKER.test(line) ? [index + 1] : []));
}

/** The start of every message about markers. `places` are files, each with its line if that helps. */
export function mergeLeft(...places: string[]): string {
  return `A merge left conflict markers in ${places.join(", ")}.`;
}

/** `undefined` unless the text has conflicts, and each is closed. */
export function sidesOf(text: string): Sides | undefined {
  if (!OUTER_MARKER.test(text)) return undefined;
  const lines: Record<keyof Sides, string[]> = { ours: [], base: [], theirs: [] };
  let within: keyof Sides | undefined;
  let size = 0;
  let hasBase = false;
  for (const line of text.split("\n")) {
    const [marker = "", sign = ""] = MARKER.exec(line) ?? [];
    // A base that was itself merged has longer markers of its own.
    if (within ? marker.length === size : sign === "<") {
      size = marker.length;
      within = SIDES["<|=".indexOf(sign)];
      hasBase ||= within === "base";
    } else {
      for (const side of within ? [within] : SIDES) lines[side].push(line);
    }
  }
  if (within || size === 0) return undefined;
  const [ours = "", base, theirs = ""] = SIDES.map((side) => lines[side].join("\n"));
  return { ours, theirs, ...(hasBase && { base }) };
}
