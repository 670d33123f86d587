import { readdir, readlink } from "node:fs/promises";
import { formatBytes, plural } from "#core";
import { cutShort, isText, LARGEST_PREVIEWED, type Mask, startOf } from "../../preview-text.js";
import type { Place } from "../boundary/boundary.js";
import { statIfThere } from "../read/entries.js";
import { withFile } from "../read/open.js";

/** These bound the work of a comparison. A time limit would make its text depend on the machine. */
const MOST_EDITS = 400;
const MOST_LINES = 40_000;
/** So that one long line does not crowd out the line that replaces it. */
const LONGEST_LINE = 500;
const BRIEF_LINES = 12;

interface Content {
  size: string;
  /** Absent if it is binary or too large. */
  text?: string;
}

/** What writing `bytes` would change: the hunks of a unified diff, and notes in square brackets. */
export async function describeWrite(place: Place, bytes: Buffer, mask: Mask): Promise<string> {
  const old = statIfThere(place.real) && (await contentAt(place));
  const { size, text } = contentOf(bytes);
  const summary = old ? `[Replaces ${old.size} with ${size}]` : `[A new file of ${size}]`;
  if (text === undefined) return summary;

  const after = mask(text);
  if (old?.text === undefined) return joined([summary, ...marked("+", after)]);
  if (old.text === text) return "[No change]";
  const before = mask(old.text);
  const [was, now] = [lineEndsOf(old.text), lineEndsOf(text)];
  const notes = was && now && was !== now ? [`[Line ends change from ${was} to ${now}]`] : [];
  const lines = [...notes, ...(await changedLines(before, after))];
  return lines.length > 0 ? joined(lines) : summary;
}

/** What a removal, or a move onto the place, would destroy. */
export async function describeLoss(place: Place, mask: Mask): Promise<string> {
  const stats = statIfThere(place.real);
  if (stats?.isSymbolicLink())
    return joined([`[Removes a link to ${mask(await readlink(place.real))}]`]);
  if (stats?.isDirectory()) {
    const names = (await readdir(place.real)).sort();
    const summary = `[Removes a folder that holds ${plural(names.length, "item")}]`;
    return joined([summary, ...marked("-", mask(names.join("\n")))], BRIEF_LINES);
  }
  const { size, text = "" } = await contentAt(place);
  return joined([`[Removes ${size}]`, ...marked("-", mask(text))], BRIEF_LINES);
}

async function changedLines(before: string, after: string): Promise<string[]> {
  const { structuredPatch } = await import("diff");
  const options = { context: 3, maxEditLength: MOST_EDITS };
  const patch = structuredPatch("", "", before, after, "", "", options);
  if (patch) {
    return patch.hunks.flatMap((hunk) => [
      `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`,
      ...hunk.lines,
    ]);
  }
  const [old, next] = [marked("-", before), marked("+", after)];
  const differs = old.findIndex((line, index) => line.slice(1) !== next[index]?.slice(1));
  const first = differs < 0 ? old.length : differs;
  return [
    `[Too many changes to compare: ${plural(old.length, "line")} before, ${next.length} after. From line ${first + 1}:]`,
    ...old.slice(first, first + BRIEF_LINES),
    ...(old.length > first + BRIEF_LINES ? ["[Cut: the other old lines]"] : []),
    ...next.slice(first),
  ];
}

/** In a unified diff, an empty range is named by the line before it. */
function range(start: number, lines: number): string {
  return `${lines === 0 ? start - 1 : start},${lines}`;
}

function contentAt(place: Place): Promise<Content> {
  return withFile(place, async (file, { size }) =>
    size > LARGEST_PREVIEWED ? tooLarge(size) : contentOf(await file.readFile()),
  );
}

function contentOf(bytes: Buffer): Content {
  if (bytes.length > LARGEST_PREVIEWED) return tooLarge(bytes.length);
  const size = formatBytes(bytes.length);
  if (!isText(bytes)) return { size: `${size} of binary data` };
  const text = bytes.toString();
  return text.split("\n", MOST_LINES + 1).length > MOST_LINES
    ? tooLarge(bytes.length)
    : { size, text };
}

function tooLarge(size: number): Content {
  return { size: `${formatBytes(size)} (too large to show)` };
}

function lineEndsOf(text: string): string {
  return [text.includes("\r\n") && "CRLF", /(?<!\r)\n/.test(text) && "LF"]
    .filter(Boolean)
    .join(" and ");
}

function marked(mark: string, text: string): string[] {
  return text === ""
    ? []
    : text
        .replace(/\n$/, "")
        .split("\n")
        .map((line) => mark + line);
}

function joined(lines: string[], most?: number): string {
  const short = (line: string): string =>
    line.length > LONGEST_LINE ? `${startOf(line, { characters: LONGEST_LINE })} [Line cut]` : line;
  return cutShort(lines.map(short).join("\n"), most);
}
