import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { fold } from "../rules/guarded.js";
import type { Boundary, Place } from "./boundary.js";
import { contains, follow, lineage, peek } from "./paths.js";

/** Together, these make a folder a saved tool or a draft. */
const TOOL_FILES = ["meta.json", "impl.ts", "bundle.js"];

export function isToolFolder(folder: string): boolean {
  return TOOL_FILES.every((file) => peek(join(folder, file)));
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

  /** A tool's folder or a toolbox. Above the workspace, one stray tool makes no toolbox. */
  private isToolbox(folder: string): boolean {
    const known =
      this.holdsTools.get(folder) ??
      (isToolFolder(folder) ||
        (contains(this.boundary.workspace, folder) && subfolders(folder).some(isToolFolder)));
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
