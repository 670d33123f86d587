import { errnoOf, Failure, messageOf, type ToolkilnError } from "./errors.js";

/** Expected failures are values: no Toolkiln function rejects for one. */
export type Result<T> = { ok: true; value: T } | { ok: false; error: ToolkilnError };

/** What a call took: milliseconds and dollars. */
export interface Usage {
  ms: number;
  cost: number;
}

/** Runs `work`, and returns a `Failure` or a disk error as a value. Anything else is a bug. */
export async function attempt<T>(work: () => T | Promise<T>): Promise<Result<T>> {
  try {
    return { ok: true, value: await work() };
  } catch (thrown) {
    if (thrown instanceof Failure) return { ok: false, error: thrown.toError() };
    const errno = errnoOf(thrown);
    if (errno) return { ok: false, error: ioError(errno, thrown as NodeJS.ErrnoException) };
    throw thrown;
  }
}

/** The inverse of `attempt`. */
export function unwrap<T>(result: Result<T>): T {
  if (result.ok) return result.value;
  throw Failure.from(result.error);
}

const DISK_ADVICE: Record<string, string> = {
  ENOSPC: "The disk is full. Free some space and try again",
  EDQUOT: "The disk quota is used up. Free some space and try again",
  EROFS: "The disk is read-only. Use a folder that can be written",
  EACCES: "Access was refused. Check the folder's owner and permissions",
  EPERM: "Access was refused. Check the folder's owner and permissions",
  ENOTDIR: "A file stands where a folder is needed. Check the path",
};

function ioError(errno: string, thrown: NodeJS.ErrnoException): ToolkilnError {
  const advice = DISK_ADVICE[errno] ?? "A file could not be read or written";
  const message = `${advice} (${messageOf(thrown)}).`;
  return { code: "io_error", message, details: { path: thrown.path, errno } };
}
