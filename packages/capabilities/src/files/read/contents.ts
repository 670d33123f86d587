import { isUtf8 } from "node:buffer";
import type { FileHandle } from "node:fs/promises";
import { MAX } from "#core";
import { asCount, asRecord, type Operation, optional } from "../../operation.js";
import { reading } from "../boundary/admit.js";
import { asPath } from "../boundary/boundary.js";
import { FileError, tooLarge } from "../errors.js";
import { withFile } from "./open.js";

// A reply is JSON text in quotes, and bytes grow by a third as base64.
const MOST_TEXT = MAX.payloadBytes - 2;
const MOST_BYTES = Math.floor(MOST_TEXT / 4) * 3;
const IN_PARTS = "Read it in parts, with { bytes: true, offset, length }.";

/** Replies with text, or for `bytes` with base64. */
export const readFile: Operation = async (call, scope) => {
  const args = asRecord("The arguments", call.args);
  const path = asPath("path", args.path);
  const offset = optional("offset", args.offset, asCount) ?? 0;
  const length = optional("length", args.length, asCount) ?? Number.POSITIVE_INFINITY;

  return reading(call, scope, path, { verb: "read" }, (place) =>
    withFile(place, async (file, { size }) => {
      const wanted = Math.max(0, Math.min(length, size - offset));
      const limit = args.bytes ? MOST_BYTES : MOST_TEXT;
      if (wanted > limit) throw tooLarge(place.action, IN_PARTS, limit);
      await call.reserve(wanted);
      const bytes = await readRange(file, offset, wanted);
      if (args.bytes) return bytes.toString("base64");
      if (!isUtf8(bytes)) throw new FileError("EILSEQ", place.action);
      return new TextDecoder().decode(bytes);
    }),
  );
};

async function readRange(file: FileHandle, offset: number, length: number): Promise<Buffer> {
  const bytes = Buffer.alloc(length);
  let filled = 0;
  while (filled < length) {
    const { bytesRead } = await file.read(bytes, filled, length - filled, offset + filled);
    if (bytesRead === 0) break;
    filled += bytesRead;
  }
  return bytes.subarray(0, filled);
}
