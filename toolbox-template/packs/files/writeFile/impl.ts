import { readFile, stat, writeFile } from "std:fs";

export type Request = {
  /** The file, relative to the workspace. Missing folders are made. */
  path: string;
  /** The file's whole new text, without line numbers. */
  content: string;
  /** To replace a file: its `snapshot` from readFile, or from your last write or edit of it. */
  snapshot?: string;
};

type Result = {
  created: boolean;
  /** Names the new content, for a later write or edit. */
  snapshot: string;
};

export const permissions = { read: ["."], write: ["."] };

/**
 * Creates a text file, or replaces all of one. To replace a file, give the `snapshot` that readFile
 * gave: the write is refused if the file has changed since, so nobody's work is lost. A replaced
 * file keeps its CRLF line ends, BOM and mode. To change only part of a file, prefer editFiles.
 *
 * Example: { "path": "docs/plan.md", "content": "# Plan\n" }
 */
export async function run({ path, content, snapshot }: Request): Promise<Result> {
  if (!content.isWellFormed()) {
    throw new Error("content holds half of a surrogate pair. Send the whole character.");
  }
  const ifHash = await currentHash(path, snapshot);
  const bytes = new TextEncoder().encode(ifHash ? await inStyleOf(path, content) : content);
  await writeFile(path, bytes, { ifHash });
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes), 0, 6);
  const hex = Array.from(digest, (byte) => byte.toString(16).padStart(2, "0"));
  return { created: !ifHash, snapshot: hex.join("") };
}

/** `null` for a new file. Throws unless the caller has seen what would be replaced. */
async function currentHash(path: string, snapshot: string | undefined): Promise<string | null> {
  const found = await stat(path, { hash: true });
  if (!found && !snapshot) return null;
  if (!found) throw new Error(`${path} no longer exists. To create it, leave snapshot out.`);
  if (!found.hash) throw new Error(`${path} is a folder or a special file. Choose another path.`);
  if (found.hash.slice(0, 12) === snapshot) return found.hash;
  throw new Error(
    snapshot
      ? `${path} has changed since that snapshot. Read it again with readFile, and redo your change.`
      : `${path} already exists. To replace it, read it with readFile and give its snapshot.`,
  );
}

/** The content with the BOM and line ends that the file has now. */
async function inStyleOf(path: string, content: string): Promise<string> {
  const head = await readFile(path, { bytes: true, length: 65_536 });
  if (head.includes(0)) return content;
  const old = new TextDecoder("utf-8", { ignoreBOM: true }).decode(head);
  const crlf = old.split("\r\n").length > old.split(/(?<!\r)\n/).length;
  const text = crlf ? content.replace(/\r?\n/g, "\r\n") : content;
  return old.startsWith("\uFEFF") ? text.replace(/^\uFEFF?/, "\uFEFF") : text;
}
