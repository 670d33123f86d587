import type { Parser } from "csv-parse";
import { badArgument, type Failure, MAX } from "#core";
import { overLimit } from "../flags/input.js";

export interface CsvRecord {
  line: number;
  /** Still bytes, so that one cell that is not UTF-8 spoils only its own row. */
  cells: Buffer[];
  delimiter: string;
}

/** Excel's way of naming the delimiter, on a line of its own. */
const SEP_LINE = /^"?sep=(.)"?[,;\t]*(?:[\r\n]|$)/i;
const HEAD_BYTES = 65_536;

/** Every record, empty ones too. A stray quote ends them, as no later row's start is then certain. */
export async function* csvRecords(chunks: AsyncGenerator<Buffer>): AsyncGenerator<CsvRecord> {
  const head = await readHead(chunks);
  const named = SEP_LINE.exec(head)?.[1];
  const header = headerIn(head.replace(SEP_LINE, ""));
  // A wrong choice cannot misread a row, as the header would then not match the request's fields.
  const delimiter = named ?? /[,;\t]/.exec(header)?.[0] ?? ",";
  const [, ...later] = header.split(delimiter);
  const records: CsvRecord[] = [];
  let line = 1;
  const parser = (await import("csv-parse")).parse({
    delimiter,
    // Where the header is typed as "a, b", the space is part of the delimiter.
    ltrim: delimiter !== "\t" && later.length > 0 && later.every((name) => name.startsWith(" ")),
    encoding: null,
    record_delimiter: ["\r\n", "\n", "\r"],
    relax_column_count: true,
    max_record_size: MAX.payloadBytes,
    // Taken here, as a stream that fails drops the good records that it still holds.
    on_record: (record) => {
      const cells = record.map((cell) => Buffer.from(cell));
      if (line > 1 || !named) records.push({ line, cells, delimiter });
      // The parser's own count takes a CRLF inside quotes for two lines.
      line += cells.join().split(/\r\n|\r|\n/).length;
      return null;
    },
  });
  parser.on("error", () => {});

  async function* feed(chunk?: Buffer): AsyncGenerator<CsvRecord> {
    await new Promise((done) => (chunk ? parser.write(chunk, done) : parser.end(done)));
    yield* records.splice(0);
    if (parser.errored) throw syntaxFault(parser, line);
  }
  yield* feed(Buffer.from(head, "latin1"));
  for await (const chunk of chunks) yield* feed(chunk);
  yield* feed();
}

/** At least the first line, with a character for each byte and no BOM. */
async function readHead(chunks: AsyncGenerator<Buffer>): Promise<string> {
  let head = "";
  while (head.length < HEAD_BYTES && !/\w.*[\r\n]/.test(head)) {
    const { done, value } = await chunks.next();
    if (done) break;
    head = (head + value.toString("latin1")).replace(/^\xef\xbb\xbf/, "");
  }
  return head;
}

/** The first line that is not blank, without what it has in quotes. */
function headerIn(head: string): string {
  return (head.split(/[\r\n]/).find((line) => line.trim()) ?? "").replace(/"[^"]*"/g, "");
}

function syntaxFault({ errored }: Parser, line: number): Failure {
  const origin = `The row on line ${line}`;
  if (Object(errored).code === "CSV_MAX_RECORD_SIZE") return overLimit(origin, MAX.payloadBytes);
  const place = `${origin}, column ${Object(errored).index + 1},`;
  const fix = 'Put the whole cell in quotes, and double each quote inside it: "5"" pipe".';
  return badArgument(origin, `${place} has a stray or unclosed quote. ${fix}`);
}
