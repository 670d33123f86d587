import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import type { Place } from "../boundary/boundary.js";
import { FileError } from "../errors.js";
import { statIfThere } from "../read/entries.js";
import { requireFile } from "../read/open.js";
import { SCRATCH_PREFIX } from "../rules/guarded.js";
import { forEachPlace, ifPossible, makeFolders, type Undo } from "./change.js";

/** A file to write. */
export interface Replacement extends Place {
  bytes: Buffer;
  /** The state in which the file must still be; `null`, missing. */
  expected?: fs.Stats | null;
}

const SET_ID = 0o6000;
const EXECUTABLE = 0o111;
const ACCESS = { owner: "uid", group: "gid", mode: "mode" } as const;

/**
 * Writes each file beside its target, and only when all are written renames them into place. A
 * reader sees the old content or the new. Extended attributes and ACLs, which Node cannot see, stay
 * behind with the old file.
 */
export function replaceFiles(files: Replacement[], undos: Undo[]): void {
  const staged = files.map((file) => ({ ...file, draft: beside(file), backup: beside(file) }));
  const last = staged.at(-1);

  forEachPlace(staged, (file) => {
    makeFolders(dirname(file.real), undos);
    undos.push(() => fs.unlinkSync(file.draft));
    writeDraft(file, file.draft);
  });
  forEachPlace(staged, requireExpected);
  forEachPlace(staged, (file) => {
    // Nothing can fail after the last rename, so that one needs no way back.
    const undo = file === last ? undefined : prepareUndo(file.real, file.backup, undos);
    fs.renameSync(file.draft, file.real);
    if (undo) undos.push(undo);
  });
  for (const { backup } of staged.slice(0, -1))
    ifPossible(() => fs.rmSync(backup, { force: true }));
}

function beside({ real }: Place): string {
  return join(dirname(real), SCRATCH_PREFIX + randomUUID());
}

function writeDraft({ real, action, bytes }: Replacement, draft: string): void {
  const old = statIfThere(real);
  if (old) requireReplaceable(real, old, action);
  const file = fs.openSync(draft, "wx", old ? 0o600 : 0o666);
  try {
    fs.writeFileSync(file, bytes);
    if (old) copyAccess(old, file, action);
  } finally {
    fs.closeSync(file);
  }
}

function requireReplaceable(real: string, old: fs.Stats, action: string): void {
  requireFile(old, action);
  // A rename would pay no heed to the file being read-only.
  fs.accessSync(real, fs.constants.W_OK);
  // Writing in place is no way out: the other names cannot be found, and may not be permitted.
  if (old.nlink > 1 && old.nlink > 1 + backupsOf(real, old)) {
    const why = "it has other names (hard links), which would be left with the old content";
    throw new FileError("EMLINK", action, why);
  }
  // Keeping the bit would let a tool's bytes run with the rights of the file's owner.
  if (old.mode & SET_ID && old.mode & EXECUTABLE) {
    throw new FileError("EPERM", action, "it is a setuid or setgid program");
  }
}

/** How many of a file's names are backups, which a process that is killed in a batch leaves behind. */
function backupsOf(real: string, { ino }: fs.Stats): number {
  const folder = dirname(real);
  return fs
    .readdirSync(folder)
    .filter(
      (name) => name.startsWith(SCRATCH_PREFIX) && statIfThere(join(folder, name))?.ino === ino,
    ).length;
}

/** The outcome is checked, because some disks ignore these calls without an error. */
function copyAccess(old: fs.Stats, file: number, action: string): void {
  ifPossible(() => fs.fchownSync(file, old.uid, old.gid));
  ifPossible(() => fs.fchmodSync(file, old.mode & 0o7777));
  const now = fs.fstatSync(file);
  const lost = Object.entries(ACCESS).find(([, field]) => now[field] !== old[field]);
  if (lost) throw new FileError("EPERM", action, `this process cannot keep its ${lost[0]}`);
}

function requireExpected({ real, action, expected }: Replacement): void {
  if (expected === undefined) return;
  const now = statIfThere(real);
  if (expected === null) {
    if (now) throw new FileError("EEXIST", action);
    return;
  }
  const marks = ["ino", "size", "mtimeMs", "ctimeMs"] as const;
  if (marks.some((mark) => now?.[mark] !== expected[mark])) throw new FileError("ECHANGED", action);
}

/** Keeps the old file, and returns the step that undoes its replacement. */
function prepareUndo(real: string, backup: string, undos: Undo[]): Undo {
  if (!statIfThere(real)) return () => fs.unlinkSync(real);
  let replaced = false;
  undos.push(() => replaced || fs.unlinkSync(backup));
  try {
    fs.linkSync(real, backup);
  } catch {
    // Some disks have no hard links.
    fs.copyFileSync(real, backup, fs.constants.COPYFILE_EXCL);
  }
  return () => {
    // If this fails, the backup is the only copy of the old content, and is left where it is.
    replaced = true;
    fs.renameSync(backup, real);
  };
}
