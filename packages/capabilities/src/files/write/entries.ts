import { lstatSync, renameSync, rmdirSync, unlinkSync } from "node:fs";
import { rm } from "node:fs/promises";
import { dirname } from "node:path";
import { asFlag, asRecord, type Operation, optional } from "../../operation.js";
import { authorize } from "../boundary/admit.js";
import { asPath, Boundary, type Place } from "../boundary/boundary.js";
import { contains } from "../boundary/paths.js";
import { doing, explaining, FileError } from "../errors.js";
import { statIfThere } from "../read/entries.js";
import { checkWritable, commit, exclusively, makeFolders, requireFileName } from "./change.js";
import { describeLoss } from "./diff.js";
import { checkMove, checkRemoval } from "./inside.js";

export const mkdir: Operation = async (call, scope) => {
  const dir = asPath("dir", asRecord("The arguments", call.args).dir);
  const boundary = Boundary.of(scope.grant);
  const place = boundary.locate(dir, { access: "write", verb: "make the folder", asFolder: true });
  checkWritable(boundary, [place]);
  await authorize(call, scope, place);

  await explaining(place.action, () =>
    exclusively(call, boundary, () =>
      commit(call, boundary, [place], (undos) => {
        makeFolders(place.real, undos);
        if (!lstatSync(place.real).isDirectory()) throw new FileError("EEXIST", place.action);
      }),
    ),
  );
  return null;
};

export const move: Operation = async (call, scope) => {
  const args = asRecord("The arguments", call.args);
  const overwrite = optional("overwrite", args.overwrite, asFlag) ?? false;
  const boundary = Boundary.of(scope.grant);
  const from = locateEntry(boundary, asPath("from", args.from), "move");
  const to = locateEntry(boundary, asPath("to", args.to), "move anything to");
  const action = `${from.action} ${doing("to", to.shown)}`;
  const check = async (): Promise<void> => {
    checkWritable(boundary, [from, to]);
    await checkMove(boundary, from, to, call.signal);
    if (statIfThere(from.real)?.isFile()) requireFileName(String(args.to), to);
    requireRoom(from, to, overwrite);
  };

  await explaining(action, async () => {
    await check();
    await authorize(call, scope, from, action);
    const occupied = statIfThere(to.real);
    const arrival = doing(occupied ? "replace" : "create", to.shown);
    const diff =
      occupied && from.real !== to.real
        ? await scope.preview(call, (mask) => describeLoss(to, mask))
        : undefined;
    await authorize(call, scope, to, arrival, { from: from.real, diff });
    await exclusively(call, boundary, async () => {
      await check();
      commit(call, boundary, [from, to], (undos) => {
        makeFolders(dirname(to.real), undos);
        renameSync(from.real, to.real);
      });
    });
  });
  return null;
};

export const remove: Operation = async (call, scope) => {
  const args = asRecord("The arguments", call.args);
  const recursive = optional("recursive", args.recursive, asFlag) ?? false;
  const boundary = Boundary.of(scope.grant);
  const place = locateEntry(boundary, asPath("path", args.path), "remove");
  /** Whether a whole tree is to go. */
  const check = async (): Promise<boolean> => {
    checkWritable(boundary, [place]);
    const tree = lstatSync(place.real).isDirectory() && recursive;
    if (tree) await checkRemoval(boundary, place, call.signal);
    return tree;
  };

  await explaining(place.action, async () => {
    const approvedTree = await check();
    const action = place.action + (approvedTree ? " and all inside it" : "");
    const diff = await scope.preview(call, (mask) => describeLoss(place, mask));
    await authorize(call, scope, place, action, { diff });
    await exclusively(call, boundary, async () => {
      if ((await check()) && approvedTree) await rm(place.real, { recursive: true });
      else if (lstatSync(place.real).isDirectory()) rmdirSync(place.real);
      else unlinkSync(place.real);
    });
  });
  return null;
};

function locateEntry(boundary: Boundary, path: string, verb: string): Place {
  const place = boundary.locate(path, { access: "write", verb, linkItself: true });
  if (place.names.length > 0) return place;
  throw boundary.refuse(place.intent, place.action, "It is the workspace itself.");
}

/** `overwrite` lets a file replace a file. A folder is never replaced. */
function requireRoom(from: Place, to: Place, overwrite: boolean): void {
  if (from.real !== to.real && contains(from.real, to.real)) {
    throw new FileError("EINVAL", to.action, "it is inside what would be moved");
  }
  const occupant = statIfThere(to.real);
  if (!occupant) return;
  if (!overwrite) throw new FileError("EEXIST", to.action);
  if (occupant.isDirectory()) throw new FileError("EISDIR", to.action);
  // A rename between two names of one file succeeds, and does nothing.
  const { dev, ino, nlink } = lstatSync(from.real);
  if (from.real !== to.real && nlink > 1 && occupant.dev === dev && occupant.ino === ino) {
    throw new FileError("EINVAL", to.action, "it is a hard link to the very file being moved");
  }
}
