import { errnoOf, Failure, formatBytes, MAX } from "#core";

const EXPLANATIONS = {
  ENOENT: "there is no such file or folder",
  EEXIST: "it already exists",
  EISDIR: "it is a folder, not a file",
  ENOTDIR: "a file stands where a folder is needed",
  ENOTEMPTY: "the folder is not empty",
  EACCES: "the operating system refused access",
  EPERM: "the operating system refused access",
  EROFS: "the disk is read-only",
  ENOSPC: "the disk is full",
  ELOOP: "its links go round in a circle",
  ENAMETOOLONG: "the name is too long",
  EXDEV: "the two places are on different disks",
  EFTYPE: "it is a pipe, socket or device, not an ordinary file",
  EILSEQ: "it is not valid UTF-8 text. Read it with { bytes: true } instead",
  ECHANGED: "it has changed since its hash was taken. Read it again",
} as const;

type FileErrorCode = keyof typeof EXPLANATIONS;

/** A fault of a file that a tool may expect and catch. Its message holds no absolute path. */
export class FileError extends Error {
  /** `action` follows "Cannot": `read "a.txt"`. */
  constructor(
    readonly code: string,
    action: string,
    explanation: string = EXPLANATIONS[code as FileErrorCode] ?? "the disk reported an error",
  ) {
    super(`Cannot ${action}: ${explanation} (${code}).`);
  }
}

/** Names an action for a message: `read "a.txt"`. */
export function doing(verb: string, path: string): string {
  return `${verb} ${JSON.stringify(path)}`;
}

/** An error of the operating system as a `FileError`, and any other as it is. */
export function explain(thrown: unknown, action: string): unknown {
  const code = errnoOf(thrown);
  return code ? new FileError(code, action) : thrown;
}

/** Runs `work`, and words what the operating system throws. */
export async function explaining<T>(action: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (thrown) {
    throw explain(thrown, action);
  }
}

export function tooLarge(
  action: string,
  advice: string,
  limit: number = MAX.payloadBytes,
): Failure {
  const message = `Cannot ${action}: one call can return at most ${formatBytes(limit)}. ${advice}`;
  return new Failure("too_large", message, { what: "payload", limit });
}
