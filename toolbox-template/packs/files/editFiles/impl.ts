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

export const permissions = { read: ["."], write: ["."] };

const MOST_BYTES = 2 ** 24;
/** As readFile numbers a line. */
const NUMBER = /^ *\d+→/gm;
/** As other programs do too. A file's own lines can look like this, so it is a second guess. */
const ANY_NUMBER = /^ *\d+(→|\t|[:|] ?)/m;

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

  const spans = edits.flatMap((edit) => {
    const found = locate(plain, edit);
    if (typeof found !== "string") return [{ ...found, edit }];
    report(edit, found);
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
    result += raw.slice(rawAt, advanceTo(start)) + text.replaceAll("\n", lineEndAt(raw, rawAt));
    advanceTo(end);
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
  const prefix = file.includes(oldText) ? undefined : ANY_NUMBER.exec(oldText)?.[0];
  const wanted = (prefix && withoutNumbers(oldText)) || oldText;
  const start = file.indexOf(wanted);
  if (start < 0) return `oldText is not in the file. ${nearest(file, wanted)}`;
  const again = file.indexOf(wanted, start + 1);
  if (again >= 0) {
    const [first, second] = [start, again].map((at) => file.slice(0, at).split("\n").length);
    return `oldText occurs more than once, first at lines ${first} and ${second}. Add nearby lines to it.`;
  }
  // Such numbers are taken from the new text only if it starts with the very same one.
  const text =
    prefix && newText.startsWith(prefix) ? withoutNumbers(newText) : unpasted(newText, file);
  return { start, end: start + wanted.length, text };
}

function byLines(file: string, first: number, last: number, newText: string): Span | string {
  const starts = [0, ...Array.from(file.matchAll(/\n/g), ({ index }) => index + 1)];
  const [start, end] = [starts[first - 1], starts[last]];
  if (start === undefined || end === undefined || end < start) {
    return `there are no lines ${first} to ${last}: the file has ${starts.length - 1}. Correct the range.`;
  }
  const text = unpasted(newText, file);
  return { start, end, text: newText === "" || newText.endsWith("\n") ? text : `${text}\n` };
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

function withoutNumbers(text: string): string {
  return text.replace(new RegExp(ANY_NUMBER, "gm"), "");
}

/** New text without readFile's numbers, unless the file's own lines have the like. */
function unpasted(text: string, file: string): string {
  return file.search(NUMBER) < 0 ? text.replace(NUMBER, "") : text;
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
