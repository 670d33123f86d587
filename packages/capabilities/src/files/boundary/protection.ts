import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { fold } from "../rules/guarded.js";
import type { Boundary, Place } from "./boundary.js";
import { contains, follow, lineage, peek } from "./paths.js";

/** What marks a saved tool, and a toolbox made by `init`. One name alone could be anybody's. */
const TOOL_MARKS = ["meta.json", "impl.ts", "bundle.js"];
const TOOLBOX_MARKS = ["toolbox.json", ".types/std.d.ts"];

/** Whether a folder's own files show it to be a tool or a toolbox. */
export function isMarked(folder: string): boolean {
  return hasAll(folder, TOOL_MARKS) || hasAll(folder, TOOLBOX_MARKS);
}

function hasAll(folder: string, marks: string[]): boolean {
  return marks.every((mark) => peek(join(folder, mark)));
}

/** The places that no permission opens for writing, as the disk has them now. */
export class Protection {
  private readonly paths: string[];
  private readonly holdsTools = new Map<string, boolean>();

  constructor(private readonly boundary: Boundary) {
    // Whoever could replace a link on the way to a protected path could replace the path.
    this.paths = boundary.grant.protect
      .map((path) => follow(resolve(path)))
      .flatMap(({ real, links }) => (real ? [real, ...links] : links))
      .map(fold);
  }

  /** Throws `denied` if the place is protected or, unless it is only to be made, holds what is. */
  check({ real, intent, action }: Place): void {
    const refuse = (reason: string): Error => this.boundary.refuse(intent, action, reason);
    const path = fold(real);
    if (this.paths.some((kept) => contains(kept, path))) {
      throw refuse("No tool may change a toolbox, Toolkiln's home or a protected path.");
    }
    if (!intent.asFolder && this.paths.some((kept) => contains(path, kept))) {
      throw refuse("It holds a toolbox, Toolkiln's home or a protected path.");
    }
    if (lineage(real).some((folder) => this.isToolbox(folder))) {
      throw refuse("It is in a toolbox or a tool's folder, which no tool may change.");
    }
  }

  /** A folder that holds a tool is a toolbox too, unless it is above the workspace, as /tmp is. */
  private isToolbox(folder: string): boolean {
    const known =
      this.holdsTools.get(folder) ??
      (isMarked(folder) ||
        (contains(this.boundary.workspace, folder) &&
          subfolders(folder).some((inner) => hasAll(inner, TOOL_MARKS))));
    this.holdsTools.set(folder, known);
    return known;
  }
}

function subfolders(folder: string): string[] {
  if (!peek(folder)?.isDirectory()) return [];
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => join(folder, name));
}
