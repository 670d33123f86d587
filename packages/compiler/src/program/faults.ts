import ts from "typescript";
import { checkFailed, type Diagnostic } from "#core";
import { nameOf, type Unit } from "./compiler.js";

const MOST_FAULTS = 20;
const LONGEST_TEXT = 1000;

/** Where a fault lies: a node, or an offset in a file, which is the source unless it is given. */
export type Spot = ts.Node | number | [file: ts.SourceFile, offset: number];

type Position = { file: ts.SourceFile; offset: number };

/** Collects what is wrong with a source and its shared modules, so that its author hears of it all at once. */
export class Faults {
  readonly #found = new Map<string | symbol, { at?: Position; message: string }>();

  /** `indent`: how much of the first line is Toolkiln's own text, put before the author's. */
  constructor(
    private readonly file: ts.SourceFile,
    private readonly indent = 0,
    private readonly shared: ts.SourceFile[] = [],
  ) {}

  /** The first fault at a spot stands, so Toolkiln's advice is added before TypeScript's. */
  add(spot: Spot | undefined, message: string): void {
    const at = spot === undefined ? undefined : this.#positionOf(spot);
    const key = at ? `${at.offset} ${at.file.fileName}` : Symbol();
    if (!this.#found.has(key)) this.#found.set(key, { at, message });
  }

  addSyntaxErrors({ program, ownFiles }: Unit): void {
    this.addTypeErrors(ownFiles.flatMap((file) => program.getSyntacticDiagnostics(file)));
  }

  addTypeErrors(errors: readonly ts.Diagnostic[]): void {
    for (const error of errors) {
      const { file, start } = error;
      this.add(file && start !== undefined ? [file, start] : undefined, wordError(error));
    }
  }

  /** The first faults, in the order of the source and then of its shared modules. */
  list(): Diagnostic[] {
    const rank = (at?: Position): number => (at ? this.shared.indexOf(at.file) : -2);
    return [...this.#found.values()]
      .sort(({ at: a }, { at: b }) => rank(a) - rank(b) || (a?.offset ?? 0) - (b?.offset ?? 0))
      .slice(0, MOST_FAULTS)
      .map(({ at, message }) => ({ message, ...(at && this.place(at.file, at.offset)) }));
  }

  throwIfAny(): void {
    if (this.#found.size > 0) throw checkFailed(this.list());
  }

  place(file: ts.SourceFile, offset: number): Omit<Diagnostic, "message"> {
    // Only LF ends a line, as in an editor; TypeScript would count U+2028 too.
    const text = file.text.slice(this.indent);
    const before = text.slice(0, Math.max(0, offset - this.indent));
    const start = before.lastIndexOf("\n") + 1;
    return {
      ...(file !== this.file && { file: nameOf(file) }),
      line: before.split("\n").length,
      column: before.length - start + 1,
      text: text.slice(start, start + LONGEST_TEXT).split("\n")[0],
    };
  }

  /** A spot in a package's types is none that the author can mend. */
  #positionOf(spot: Spot): Position | undefined {
    if (typeof spot === "number") return { file: this.file, offset: spot };
    const [file, offset] = Array.isArray(spot) ? spot : [spot.getSourceFile(), spot.getStart()];
    return file === this.file || this.shared.includes(file) ? { file, offset } : undefined;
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
