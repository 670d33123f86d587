import { statSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";
import type { CallSchemas } from "#core";
import { sharedFileOf } from "../shared.js";
import { declareCalls } from "./call-types.js";

/** The text of the files in toolbox-template that decide what checks. */
export interface TemplateFiles {
  tsconfig: string;
  /** By file name. */
  declarations: Record<string, string>;
}

/** One source, ready to be asked about. */
export interface Unit {
  file: ts.SourceFile;
  /** With the shared modules that it imports. */
  ownFiles: ts.SourceFile[];
  program: ts.Program;
  checker: ts.TypeChecker;
}

/** What a source may see besides the standard declarations. */
export interface Surroundings {
  calls?: Record<string, CallSchemas>;
  /** The called tools' types are `unknown` where they recur. */
  flatCalls?: boolean;
  /** Parsed by `parse`, under their own names. */
  shared?: ts.SourceFile[];
  packages?: { root: string; specifiers: string[] };
}

/** Where the files that exist only in memory are said to be. */
const ROOT = "/toolkiln/";
const MOST_PACKAGE_TEXT = 8_000_000;

/** Parses a source or a shared module, which is a module whatever it holds. */
export function parse(text: string, name = "impl.ts"): ts.SourceFile {
  const options = {
    languageVersion: ts.ScriptTarget.Latest,
    jsDocParsingMode: ts.JSDocParsingMode.ParseNone,
    setExternalModuleIndicator: (file: ts.SourceFile) =>
      Object.assign(file, { externalModuleIndicator: true }),
  };
  return ts.createSourceFile(ROOT + name, text, options, true);
}

/** The name that a file was parsed under. */
export function nameOf({ fileName }: ts.SourceFile): string {
  return fileName.slice(ROOT.length);
}

function parseDeclarations(text: string, name: string): ts.SourceFile {
  return ts.createSourceFile(ROOT + name, text, ts.ScriptTarget.Latest, true);
}

/** Whether a declaration is JavaScript's own or Toolkiln's, not a tool's or a package's. */
export function isStandard(declaration: ts.Node, { program }: Unit): boolean {
  const file = declaration.getSourceFile();
  return program.isSourceFileDefaultLibrary(file) || file.fileName.startsWith(`${ROOT}types/`);
}

/** Makes a program for each source. Declarations are parsed once, which is most of tsc's work. */
export class Compiler {
  readonly #options: ts.CompilerOptions;
  readonly #disk: ts.CompilerHost;
  readonly #standard: ts.SourceFile[];
  readonly #libraries = new Map<string, ts.SourceFile | undefined>();
  readonly #packageFiles = new Map<string, ts.SourceFile>();
  #packageText = 0;

  constructor({ tsconfig, declarations }: TemplateFiles) {
    const { compilerOptions } = JSON.parse(tsconfig);
    this.#options = ts.convertCompilerOptionsFromJson(compilerOptions, "/").options;
    this.#disk = ts.createCompilerHost(this.#options);
    this.#standard = Object.entries(declarations).map(([name, text]) =>
      parseDeclarations(text, `types/${name}`),
    );
  }

  load(file: ts.SourceFile, surroundings: Surroundings = {}): Unit {
    const { calls = {}, flatCalls, shared = [], packages } = surroundings;
    if (this.#packageText > MOST_PACKAGE_TEXT) {
      this.#packageFiles.clear();
      this.#packageText = 0;
    }
    const called = parseDeclarations(declareCalls(calls, flatCalls), "calls.d.ts");
    const ownFiles = [file, ...shared];
    const roots = [...this.#standard, called, ...ownFiles];
    const program = ts.createProgram({
      rootNames: roots.map(({ fileName }) => fileName),
      options: this.#options,
      host: {
        ...this.#disk,
        jsDocParsingMode: ts.JSDocParsingMode.ParseNone,
        getCurrentDirectory: () => "/",
        getSourceFile: (name, how) =>
          roots.find(({ fileName }) => fileName === name) ?? this.#read(name, how),
        resolveModuleNameLiterals: this.#resolver(ownFiles, packages),
      },
    });
    return { file, ownFiles, program, checker: program.getTypeChecker() };
  }

  /** A source reaches only the packages that it was found to import, and nothing reaches Node. */
  #resolver(
    ownFiles: ts.SourceFile[],
    packages: Surroundings["packages"],
  ): ts.CompilerHost["resolveModuleNameLiterals"] {
    const cache = ts.createModuleResolutionCache("/", (name) => name, this.#options);
    const resolve = (specifier: string, importer: string): ts.ResolvedModuleFull | undefined => {
      const fromSource = ownFiles.some(({ fileName }) => fileName === importer);
      const shared =
        fromSource && ownFiles.find((file) => nameOf(file) === sharedFileOf(specifier));
      if (shared) return { resolvedFileName: shared.fileName, extension: ts.Extension.Ts };
      if (!packages || (fromSource && !packages.specifiers.includes(specifier))) return undefined;
      const from = fromSource ? join(packages.root, "impl.ts") : importer;
      const found = ts.resolveModuleName(specifier, from, this.#options, ts.sys, cache);
      return found.resolvedModule?.packageId?.name === "@types/node"
        ? undefined
        : found.resolvedModule;
    };
    return (literals, importer) =>
      literals.map(({ text }) => ({ resolvedModule: resolve(text, importer) }));
  }

  #read(
    name: string,
    how: ts.ScriptTarget | ts.CreateSourceFileOptions,
  ): ts.SourceFile | undefined {
    if (name.startsWith(`${this.#disk.getDefaultLibLocation?.()}/lib.`)) {
      if (!this.#libraries.has(name))
        this.#libraries.set(name, this.#disk.getSourceFile(name, how));
      return this.#libraries.get(name);
    }
    const stats = statSync(name, { throwIfNoEntry: false });
    const key = [name, stats?.size, stats?.ctimeMs].join();
    const cached = this.#packageFiles.get(key);
    if (cached) return cached;
    const file = this.#disk.getSourceFile(name, how);
    if (!file) return undefined;
    // A package's types may not declare Node or the DOM for the tool: the sandbox has neither.
    Object.assign(file, { typeReferenceDirectives: [], libReferenceDirectives: [] });
    this.#packageFiles.set(key, file);
    this.#packageText += file.text.length;
    return file;
  }
}
