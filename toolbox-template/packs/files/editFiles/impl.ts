import { readFile, stat, writeFiles } from "std:fs";

type Edit = {
  /** The file, relative to the workspace. */
  path: string;
  /** The text to replace. It must occur exactly once. Give this, or startLine and endLine. */
  oldText?: string;
  /**
   * The first line to replace, counting from 1.
   * @minimum 1
   * @integer
   */
  startLine?: number;
  /**
   * The last line to replace. Make it one less than startLine to insert before that line.
   * @minimum 0
   * @integer
   */
  endLine?: number;
  /** What to put there. Empty text deletes. */
  newText: string;
  /** The file's `snapshot` from readFile or the last edit. An edit by lines needs it. */
  snapshot?: string;
};

export type Request = {
  /**
   * Each refers to its file as it is before the call, and none may overlap another.
   * @minItems 1
   */
  edits: Edit[];
};

type Result = { files: { path: string; snapshot: string }[] };

/** Offsets into a file's text with LF line ends, and what is to go between them. */
type Span = { start: number; end: number; text: string };

/** The line at `index` of some text, as `number`, `mark` and `rest`: "12", "→" and "text". */
type Numbered = { index: number; number: number; mark: string; rest: string };

export const permissions = { read: ["."], write: ["."] };

const MOST_BYTES = 2 ** 24;
/** As readFile or another program numbers a line. A file's own lines can look like this too. */
const NUMBER = /^ *(\d+)(→|\t|[:|] ?)/;

/**
 * Changes parts of existing text files: every edit is made, or none. An edit replaces either
 * `oldText`, which must occur exactly once (add nearby lines until it does), or the lines
 * `startLine` to `endLine`, which needs the file's `snapshot` from readFile. Line numbers pasted
 * from readFile are dropped, and the file's line ends and BOM are kept. To create a file or rewrite
 * all of one, prefer writeFile.
 *
 * Example: { "edits": [{ "path": "src/app.ts", "oldText": "port = 80;", "newText": "port = 8080;" }] }
 */
export async function run({ edits }: Request): Promise<Result> {
  const files = [];
  const faults: string[] = [];
  const byPath = Map.groupBy(edits, ({ path }) => path.replace(/^(\.\/)+/, ""));
  for (const [path, ofFile] of byPath) {
    const { text, hash } = await load(path, ofFile);
    const edited = applyEdits(text, ofFile, (edit, fault) => {
      faults.push(`Edit ${edits.indexOf(edit) + 1}, in ${path}: ${fault}`);
    });
    files.push({ path, content: new TextEncoder().encode(edited), ifHash: hash });
  }
  if (faults.length > 0) throw new Error(["No file was changed.", ...faults].join("\n"));

  await writeFiles(files);
  const done = files.map(async ({ path, content }) => ({ path, snapshot: await snap(content) }));
  return { files: await Promise.all(done) };
}

async function load(path: string, edits: Edit[]): Promise<{ text: string; hash: string }> {
  const refuse = (fault: string) => new Error(`No file was changed. ${path} ${fault}`);
  const { hash, size = 0 } = (await stat(path, { hash: true })) ?? {};
  if (!hash) throw refuse("is not a file. Find it with listFiles, or create it with writeFile.");
  if (size > MOST_BYTES) throw refuse("is over 16 MB, too large to edit. Use another program.");
  if (edits.some(({ snapshot }) => snapshot && snapshot !== hash.slice(0, 12))) {
    throw refuse("has changed since that snapshot. Read it again with readFile.");
  }
  if (edits.some((edit) => !edit.oldText && edit.startLine) && !edits.some((e) => e.snapshot)) {
    throw refuse("can be edited by lines only with its snapshot. Get that from readFile.");
  }
  const bytes = await readFile(path, { bytes: true });
  try {
    const text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
    if (!bytes.subarray(0, 8000).includes(0)) return { text, hash };
  } catch {}
  throw refuse("is binary or not UTF-8, and an edit would damage it. Convert it to UTF-8 first.");
}

/** Every character outside the edits stays as it is. */
function applyEdits(file: string, edits: Edit[], report: (edit: Edit, fault: string) => void) {
  const bom = file.startsWith("\uFEFF") ? "\uFEFF" : "";
  // A last line with no end is lent one, so that it is like any other.
  const lent = file !== bom && !file.endsWith("\n");
  const ending = file.endsWith("\r") ? "\r\n" : lineEndAt(file, file.length);
  const raw = file.slice(bom.length) + (lent ? ending : "");
  const plain = withLf(raw);
  const onlyCr = file.includes("\r") && !file.includes("\n");

  const spans = edits.flatMap((edit) => {
    const found = locate(plain, edit);
    if (typeof found === "string") report(edit, found);
    else if (onlyCr && found.text.includes("\n")) {
      report(
        edit,
        "the file's lines end in CR alone. Edit by oldText, and end new lines with \\r.",
      );
    } else return [{ ...found, edit }];
    return [];
  });
  let result = "";
  let [at, rawAt] = [0, 0];
  const advanceTo = (offset: number): number => {
    for (; at < offset; at++) rawAt += raw[rawAt] === plain[at] ? 1 : 2;
    return rawAt;
  };
  for (const { start, end, text, edit } of spans.sort(
    (a, b) => a.start - b.start || a.end - b.end,
  )) {
    if (start < at) report(edit, "it overlaps another edit. Join them into one.");
    result += raw.slice(rawAt, advanceTo(start));
    const usual = lineEndAt(raw, rawAt);
    result += withEndsOf(raw.slice(rawAt, advanceTo(end)), text, usual);
  }
  result += raw.slice(rawAt);
  return bom + (lent ? result.replace(/\r?\n$/, "") : result);
}

/** Where an edit goes, or why it cannot be made. */
function locate(file: string, { oldText, startLine, endLine, newText }: Edit): Span | string {
  if (!newText.isWellFormed() || oldText?.isWellFormed() === false) {
    return "its text holds half of a surrogate pair. Send the whole character.";
  }
  if (oldText && !startLine && !endLine) return byText(file, withLf(oldText), withLf(newText));
  if (oldText || !startLine || endLine === undefined) {
    return "give either oldText, or both startLine and endLine.";
  }
  return byLines(file, startLine, endLine, withLf(newText));
}

function byText(file: string, oldText: string, newText: string): Span | string {
  const pasted = file.includes(oldText) ? undefined : numbersIn(oldText)[0];
  const wanted = pasted ? withoutNumbers(oldText, numbersIn(oldText, pasted.mark)) : oldText;
  const start = wanted ? file.indexOf(wanted) : -1;
  if (start < 0 || (pasted && !numbersFit(file, lineAt(file, start), oldText, pasted.mark))) {
    return `oldText is not in the file. ${nearest(file, wanted || oldText)}`;
  }
  const again = file.indexOf(wanted, start + 1);
  if (again >= 0) {
    const [first, second] = [start, again].map((at) => lineAt(file, at));
    return `oldText occurs more than once, first at lines ${first} and ${second}. Add nearby lines to it.`;
  }
  return unpasted(file, { start, end: start + wanted.length, text: newText }, pasted);
}

function byLines(file: string, first: number, last: number, newText: string): Span | string {
  const starts = [0, ...Array.from(file.matchAll(/\n/g), ({ index }) => index + 1)];
  const [start, end] = [starts[first - 1], starts[last]];
  if (start === undefined || end === undefined || end < start) {
    return `there are no lines ${first} to ${last}: the file has ${starts.length - 1}. Correct the range.`;
  }
  const text = newText === "" || newText.endsWith("\n") ? newText : `${newText}\n`;
  return unpasted(file, { start, end, text });
}

/** Whether the numbers in oldText are line numbers, given that the rest of it is found at `line`. */
function numbersFit(file: string, line: number, oldText: string, mark: string): boolean {
  const lines = file.split("\n");
  const fromReadFile = mark === "→" && !hasArrows(file);
  return numbersIn(oldText, mark).every(({ number, index, rest }) => {
    const real = lines[line - 1 + index].trim();
    const [right, whole] = [number === line + index, real === rest.trim()];
    // readFile's numbers may be from before an earlier edit, or on only the start of a line.
    return fromReadFile ? whole || (right && real.startsWith(rest.trim())) : whole && right;
  });
}

/** Takes line numbers from the new text: those like oldText's, or else readFile's. */
function unpasted(file: string, span: Span, pasted?: Numbered): Span | string {
  const { start, end, text } = span;
  const [before, after] = [file.slice(start, end), text].map((part) => part.split("\n").length);
  const isNear = (number: number, first: number): boolean =>
    number >= first && number < first + Math.max(before, after);
  const pastedFirst = pasted ? pasted.number - pasted.index : 0;
  const alike =
    pasted && numbersIn(text, pasted.mark).some(({ number }) => isNear(number, pastedFirst));
  const [mark, first] = alike ? [pasted.mark, pastedFirst] : ["→", lineAt(file, start)];
  const midLine = !alike && file.slice(0, start).split("\n").at(-1)?.trim();
  const numbers = numbersIn(text, mark).filter(({ index }) => index > 0 || !midLine);
  if (numbers.length === 0 || (!alike && hasArrows(file))) return span;
  // A number that merely fits may be text, as in "2→3 migration", so another must bear it out.
  const borneOut =
    mark === "→" && !hasArrows(file)
      ? pasted || numbers.length > 1
      : numbers.some(({ number }) => number < first + before);
  const stray = numbers.find(({ number }) => !borneOut || !isNear(number, first));
  if (!stray) return { start, end, text: withoutNumbers(text, numbers) };
  return `"${stray.number}${mark}" in newText may be a line number or text. Leave line numbers out; if it is text, use writeFile.`;
}

/** Shows the run of lines that shares most groups of three characters with the missing text. */
function nearest(file: string, wanted: string): string {
  const squeeze = (line: string): string => line.slice(0, 500).replace(/\s/g, "").toLowerCase();
  const wantedLines = wanted.replace(/\n$/, "").split("\n").slice(0, 30).map(squeeze);
  const groups = wantedLines.flatMap((line) => Array.from(line, (_, at) => line.slice(at, at + 3)));
  const known = new Set(groups);
  const lines = file.split("\n");
  const scores = lines.map(squeeze).map((line) => {
    const shared = new Set<string>();
    for (let at = 0; at < line.length; at++) {
      if (known.has(line.slice(at, at + 3))) shared.add(line.slice(at, at + 3));
    }
    return shared.size - (line.length - shared.size) / 10;
  });

  let best = { at: -1, score: known.size / 4 };
  for (let at = 0; at < lines.length; at++) {
    const score = scores.slice(at, at + wantedLines.length).reduce((sum, each) => sum + each);
    if (score > best.score) best = { at, score };
  }
  if (best.at < 0) return "Nothing is much like it. Read the file again with readFile.";
  const shown = lines
    .slice(best.at, best.at + wantedLines.length)
    .map((line, index) => `${best.at + index + 1}→${line.slice(0, 300).toWellFormed()}`);
  return ["The nearest match is:", ...shown, "If you meant that, copy it exactly."].join("\n");
}

/** The lines that start with a number, and with that mark if one is given. */
function numbersIn(text: string, wanted?: string): Numbered[] {
  return text.split("\n").flatMap((line, index) => {
    const [prefix, digits, mark] = NUMBER.exec(line) ?? [];
    if (!prefix || mark[0] !== (wanted ?? mark[0])) return [];
    return [{ index, number: Number(digits), mark: mark[0], rest: line.slice(prefix.length) }];
  });
}

function withoutNumbers(text: string, numbers: Numbered[]): string {
  const lines = text.split("\n");
  for (const { index, rest } of numbers) lines[index] = rest;
  return lines.join("\n");
}

/** Whether the file's own lines look as readFile numbers them. */
function hasArrows(file: string): boolean {
  return /^ *\d+→/m.test(file);
}

function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}

/** Ends each line as the same line ends in `old`, and any other with `usual`. */
function withEndsOf(old: string, text: string, usual: string): string {
  if (!old.includes("\r\n") || !/(?<!\r)\n/.test(old)) return text.replace(/\r?\n/g, usual);
  const bare = (line: string): string => line.replace(/\r?\n$/, "");
  const ended = old.split(/(?<=\n)/).filter((line) => line.endsWith("\n"));
  const known = Map.groupBy(ended.reverse(), bare);
  const restore = (line: string): string =>
    line.endsWith("\n") ? (known.get(bare(line))?.pop() ?? bare(line) + usual) : line;
  return text
    .split(/(?<=\n)/)
    .map(restore)
    .join("");
}

function withLf(text: string): string {
  return text.replaceAll("\r\n", "\n");
}

/** How the line at an offset ends or, if it has no end, the one before it. */
function lineEndAt(text: string, offset: number): string {
  const next = text.indexOf("\n", offset);
  return text[(next < 0 ? text.lastIndexOf("\n") : next) - 1] === "\r" ? "\r\n" : "\n";
}

async function snap(bytes: Uint8Array): Promise<string> {
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes), 0, 6);
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
