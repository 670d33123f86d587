import { attempt, badArgument, MAX, parseJson } from "#core";
import { decodeText, overLimit } from "../flags/input.js";
import type { Row } from "./row.js";

/** A row for each line that is not blank. */
export async function* jsonlRows(chunks: AsyncIterable<Buffer>): AsyncGenerator<Row> {
  let line = 0;
  for await (const bytes of linesOf(chunks)) {
    const origin = `Line ${++line}`;
    const request = await attempt(() => {
      if (!bytes) throw overLimit(origin, MAX.payloadBytes);
      const text = decodeText(bytes, origin).trim();
      return text === "" ? undefined : parseLine(text, origin);
    });
    if (!request.ok || request.value !== undefined) yield { line, request };
  }
}

/** `parseJson` would place every fault on "line 1" of the text that it is given. */
export function parseLine(text: string, origin: string): unknown {
  try {
    return parseJson(text, origin);
  } catch (thrown) {
    throw badArgument(origin, (thrown as Error).message.replace("JSON: line 1 ", "JSON: it "));
  }
}

/** `undefined` stands for a line over the limit, which `node:readline` would hold whole. */
async function* linesOf(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer | undefined> {
  let parts: Buffer[] = [];
  let size = 0;
  const add = (part: Buffer): void => {
    size += part.length;
    if (size <= MAX.payloadBytes) parts.push(part);
  };
  const take = (): Buffer | undefined => {
    const line = size <= MAX.payloadBytes ? Buffer.concat(parts) : undefined;
    [parts, size] = [[], 0];
    return line;
  };
  for await (let rest of chunks) {
    for (let end = rest.indexOf("\n"); end >= 0; end = rest.indexOf("\n")) {
      add(rest.subarray(0, end));
      rest = rest.subarray(end + 1);
      yield take();
    }
    add(rest);
  }
  yield take();
}
