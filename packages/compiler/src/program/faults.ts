import ts from "typescript";
import { checkFailed, type Diagnostic } from "#core";
import type { Unit } from "./compiler.js";

const MOST_FAULTS = 20;
const LONGEST_TEXT = 1000;

/** Where in a source a fault lies: a node, or an offset. */
export type Spot = ts.Node | number;

/** Collects what is wrong with one source, so that its author hears of it all at once. */
export class Faults {
  readonly #found: { offset?: number; message: string }[] = [];
  readonly #offsets = new Set<number | undefined>();

  /** `indent`: how much of the first line is Toolkiln's own text, put before the author's. */
  constructor(
    private readonly file: ts.SourceFile,
    private readonly indent = 0,
  ) {}

  /** The first fault at a spot stands, so Toolkiln's advice is added before TypeScript's. */
  add(spot: Spot | undefined, message: string): void {
    if (typeof spot === "object" && spot.getSourceFile() !== this.file) spot = undefined;
    const offset = typeof spot === "object" ? spot.getStart() : spot;
    if (offset !== undefined && this.#offsets.has(offset)) return;
    this.#offsets.add(offset);
    this.#found.push({ offset, message });
  }

  addSyntaxErrors({ program }: Unit): void {
    for (const error of program.getSyntacticDiagnostics(this.file)) {
      this.add(error.start, wordError(error));
    }
  }

  addTypeErrors(errors: readonly ts.Diagnostic[]): void {
    for (const error of errors) this.add(error.start, wordError(error));
  }

  /** The first faults, in the order of the source. */
  list(): Diagnostic[] {
    return this.#found
      .toSorted((a, b) => (a.offset ?? -1) - (b.offset ?? -1))
      .slice(0, MOST_FAULTS)
      .map(({ offset, message }) => ({
        message,
        ...(offset === undefined ? {} : this.place(offset)),
      }));
  }

  throwIfAny(): void {
    if (this.#found.length > 0) throw checkFailed(this.list());
  }

  place(offset: number): Omit<Diagnostic, "message"> {
    // Only LF ends a line, as in an editor; TypeScript would count U+2028 too.
    const text = this.file.text.slice(this.indent);
    const before = text.slice(0, Math.max(0, offset - this.indent));
    const start = before.lastIndexOf("\n") + 1;
    return {
      line: before.split("\n").length,
      column: before.length - start + 1,
      text: text.slice(start, start + LONGEST_TEXT).split("\n")[0],
    };
  }
}

const NO_NODE =
  "Tools have no Node globals: use import for require, std:env for process.env, and Uint8Array, TextEncoder or btoa for Buffer.";

/** TypeScript's advice to change settings is of no use here, and its paths are the host's. */
function wordError({ messageText }: ts.Diagnostic): string {
  return ts
    .flattenDiagnosticMessageText(messageText, "\n")
    .slice(0, LONGEST_TEXT)
    .replace(/Do you need to install type definitions for node\?.*/, NO_NODE)
    .replace(/Do you need to (change your target library|install type).*/, "Tools do not have it.")
    .replace(/(["'])(?:[A-Za-z]:)?\/[^"\n]*?\/node_modules\/(?:[^"'\n]*\/node_modules\/)?/g, "$1");
}
