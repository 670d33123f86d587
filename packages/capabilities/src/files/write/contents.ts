import { setImmediate as yieldToHost } from "node:timers/promises";
import { type EffectCall, Failure, invalidArgument, throwIfAborted } from "#core";
import { asList, asRecord, asText, type Operation, type Scope } from "../../operation.js";
import { authorize } from "../boundary/admit.js";
import { asPath, Boundary, type Place } from "../boundary/boundary.js";
import { explaining, FileError } from "../errors.js";
import { statIfThere } from "../read/entries.js";
import { hashFile } from "../read/open.js";
import { checkWritable, commit, exclusively, requireFileName } from "./change.js";
import { describeWrite } from "./diff.js";
import { type Replacement, replaceFiles } from "./replace.js";

/** The host does nothing else while it commits a batch. */
const MOST_FILES = 10_000;

interface Write {
  path: string;
  bytes: Buffer;
  ifHash: string | null | undefined;
}

export const writeFile: Operation = async (call, scope) =>
  writeAll(call, scope, [asWrite("The arguments", call.args)]);

export const writeFiles: Operation = async (call, scope) => {
  const writes = asList("files", asRecord("The arguments", call.args).files, asWrite);
  if (writes.length > MOST_FILES) {
    const message = `One call can write at most ${MOST_FILES} files. Write them in batches.`;
    throw new Failure("too_large", message, { what: "files", limit: MOST_FILES });
  }
  return writeAll(call, scope, writes);
};

async function writeAll(call: EffectCall, scope: Scope, writes: Write[]): Promise<null> {
  const boundary = Boundary.of(scope.grant);
  const targets = await locateAll(call, boundary, writes);
  checkWritable(boundary, targets);
  for (const target of targets) {
    const diff = await scope.preview(call, (mask) => describeWrite(target, target.bytes, mask));
    await authorize(call, scope, target, target.action, { diff });
    // A new file's diff waits for no disk, so a long list of them would hold the host.
    if (diff && targets.length > 1) await yieldToHost();
  }

  await exclusively(call, boundary, async () => {
    const files: Replacement[] = [];
    for (const target of targets) {
      boundary.confirm(target);
      files.push({ ...target, expected: await expectedState(target, call.signal) });
    }
    const replace = (): void =>
      commit(call, boundary, files, (undos) => replaceFiles(files, undos));
    await (scope.grant.withWriteLock ? scope.grant.withWriteLock(replace, call.signal) : replace());
  });
  return null;
}

async function locateAll(
  call: EffectCall,
  boundary: Boundary,
  writes: Write[],
): Promise<(Write & Place)[]> {
  const targets = new Map<string, Write & Place>();
  for (const write of writes) {
    const place = boundary.locate(write.path, { access: "write", verb: "write" });
    requireFileName(write.path, place);
    // A hash that can be tested can be guessed, and that would be reading.
    if (write.ifHash) boundary.locate(write.path, { access: "read", verb: "test the hash of" });
    if (targets.has(place.real)) throw new FileError("EINVAL", place.action, "it is listed twice");
    targets.set(place.real, { ...write, ...place });
    // A long list against many globs takes a while.
    await yieldToHost();
    throwIfAborted(call.signal);
  }
  return [...targets.values()];
}

/** Tests `ifHash`. The state that passed is compared again, just before the rename. */
function expectedState(
  target: Write & Place,
  signal: AbortSignal,
): Promise<Replacement["expected"]> {
  const { ifHash, real, action } = target;
  return explaining(action, async () => {
    if (typeof ifHash !== "string") return ifHash;
    const now = statIfThere(real) && (await hashFile(target, signal));
    if (now?.hash !== ifHash) throw new FileError("ECHANGED", action);
    return now.stats;
  });
}

/** The content is `text`, or bytes as `base64`. */
function asWrite(name: string, given: unknown): Write {
  const { path, text, base64, ifHash } = asRecord(name, given);
  return {
    path: asPath("path", path),
    bytes:
      base64 === undefined
        ? Buffer.from(asWholeText("content", text))
        : Buffer.from(asText("content", base64), "base64"),
    ifHash: ifHash === undefined || ifHash === null ? ifHash : asHash("ifHash", ifHash),
  };
}

function asWholeText(name: string, given: unknown): string {
  if (typeof given === "string" && !/\p{Surrogate}/u.test(given)) return given;
  throw invalidArgument(name, "a Uint8Array, or text in which no character is cut in half", given);
}

function asHash(name: string, given: unknown): string {
  if (typeof given === "string" && /^[\da-f]{64}$/i.test(given)) return given.toLowerCase();
  throw invalidArgument(name, "null or a hash from stat, of 64 hex digits", given);
}
