import { readFile, stat } from "std:fs";

export type Request = {
  /** The file, relative to the workspace. */
  path: string;
  /**
   * The first line to give, counting from 1. Default: 1.
   * @minimum 1
   * @integer
   */
  startLine?: number;
  /**
   * The last line to give. Default: as many as fit in one reply.
   * @minimum 1
   * @integer
   */
  endLine?: number;
};

type Result = {
  /** Each line as `12→text`. */
  text: string;
  /** Names this content of the file, for writeFile and editFiles. */
  snapshot: string;
  /** Left out for a binary file, and for a huge one that was not read to its end. */
  totalLines?: number;
  /** Where to go on, if some of the lines asked for did not fit. */
  nextLine?: number;
  notes?: string[];
};

export const permissions = { read: ["."] };

/** As JSON. With one more line it is still under what an agent is given of a result. */
const MOST_CHARACTERS = 15_000;
const WIDEST_LINE = 2000;
const CHUNK_BYTES = 2 ** 20;
/** A larger file is not read to its end merely to count its lines. */
const COUNTED_BYTES = 2 ** 24;

/**
 * Reads a text file, or a range of its lines. Each line comes as `12→text`; the number and arrow
 * are not in the file. A long file comes in parts: if it has `nextLine`, call again with that
 * as `startLine`. Keep `snapshot` for writeFile and editFiles. To find where something is, prefer
 * grep; to see which files there are, listFiles.
 *
 * Example: { "path": "src/app.ts", "startLine": 40, "endLine": 80 }
 */
export async function run({ path, startLine = 1, endLine = Infinity }: Request): Promise<Result> {
  if (endLine < startLine) throw new Error("endLine comes before startLine. Swap them.");
  const { size, snapshot } = await inspect(path);
  const encoding = encodingOf(await readFile(path, { bytes: true, length: 8000 }));
  if (!encoding) return { text: "", snapshot, notes: [`This is a binary file of ${size} bytes.`] };

  const page: string[] = [];
  let characters = 0;
  let number = 0;
  let nextLine: number | undefined;
  for await (const lines of readLines(path, size, encoding)) {
    for (const line of lines) {
      number++;
      if (number < startLine || number > endLine || nextLine) continue;
      const numbered = `${number}→${cut(line)}`;
      if (characters > MOST_CHARACTERS) nextLine = number;
      else page.push(numbered);
      characters += JSON.stringify(numbered).length;
    }
    if (size > COUNTED_BYTES && (nextLine || number >= endLine)) {
      return { ...describe(page, encoding), snapshot, nextLine };
    }
  }
  if (startLine > Math.max(number, 1)) {
    throw new Error(`${path} ends at line ${number}. Give a startLine no greater than that.`);
  }
  return { ...describe(page, encoding), snapshot, totalLines: number, nextLine };
}

/** The hash is taken before the text, so a change in between makes it stale and never too new. */
async function inspect(path: string): Promise<{ size: number; snapshot: string }> {
  const found = await stat(path, { hash: true });
  if (!found) throw new Error(`There is no file ${path}. Use listFiles to find the right path.`);
  if (found.type === "directory") throw new Error(`${path} is a folder. Use listFiles on it.`);
  if (!found.hash) throw new Error(`${path} is a pipe, socket or device, which cannot be read.`);
  return { size: found.size, snapshot: found.hash.slice(0, 12) };
}

/** `undefined` for a binary file. */
function encodingOf(head: Uint8Array): string | undefined {
  // The BOM of UTF-32 starts in the same way.
  if (head[0] === 0xff && head[1] === 0xfe && head.slice(2, 4).join() !== "0,0") return "utf-16le";
  if (head[0] === 0xfe && head[1] === 0xff) return "utf-16be";
  return head.includes(0) ? undefined : "utf-8";
}

/** A chunk's worth of lines at a time, so that a file of any size fits in memory. */
async function* readLines(path: string, size: number, encoding: string): AsyncGenerator<string[]> {
  const decoder = new TextDecoder(encoding);
  let unfinished = "";
  for (let offset = 0; offset < size; offset += CHUNK_BYTES) {
    const bytes = await readFile(path, { bytes: true, offset, length: CHUNK_BYTES });
    const text = decoder.decode(bytes, { stream: offset + CHUNK_BYTES < size });
    const lines = (unfinished + text).split(/\r?\n/);
    // Enough is kept to tell that the line is too wide, with or without a carriage return.
    unfinished = (lines.pop() ?? "").slice(0, WIDEST_LINE + 2);
    yield lines;
  }
  if (unfinished) yield [unfinished];
}

const CUT = "…[cut]";

function cut(line: string): string {
  return line.length > WIDEST_LINE ? line.slice(0, WIDEST_LINE).toWellFormed() + CUT : line;
}

function describe(page: string[], encoding: string): Pick<Result, "text" | "notes"> {
  const notes: string[] = [];
  const whole = page.filter((line) => !line.endsWith(CUT));
  if (whole.length < page.length) {
    notes.push(`Lines are cut at ${WIDEST_LINE} characters. Use grep to see a later part of one.`);
  }
  if (encoding !== "utf-8")
    notes.push("The file is UTF-16, which grep and editFiles cannot handle.");
  else if (whole.some((line) => line.includes("\uFFFD"))) {
    notes.push(
      "\uFFFD may stand for bytes that are not UTF-8. Writing this text back would lose them.",
    );
  }
  return { text: page.join("\n"), notes: notes.length > 0 ? notes : undefined };
}
