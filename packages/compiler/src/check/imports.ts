import ts from "typescript";
import { type Diagnostic, excerpt } from "#core";
import { nodeModuleAdvice } from "../node-modules.js";
import { findPackage, packageNameOf } from "../packages.js";
import type { Unit } from "../program/compiler.js";
import type { Faults } from "../program/faults.js";
import { findAll } from "../program/syntax.js";

/** An import of an npm package, and where it is written. */
export interface PackageImport {
  specifier: string;
  place: Omit<Diagnostic, "message">;
}

const STD_MODULES = ["std:fs", "std:shell", "std:env", "std:llm", "std:tools"];
const UNTYPED_MODULE = 7016;

/** The name of each module that a source refers to, whether for its values or its types. */
export function moduleNames(file: ts.SourceFile): ts.StringLiteralLike[] {
  return findAll(file, ts.isStringLiteralLike).filter((literal) => {
    const { parent } = literal;
    if (ts.isImportDeclaration(parent) || ts.isExportDeclaration(parent)) return true;
    if (ts.isExternalModuleReference(parent) || ts.isModuleDeclaration(parent)) return true;
    return ts.isImportTypeNode(parent.parent) && parent.parent.argument === parent;
  });
}

/** Refuses every import but those of std: modules and installed packages, and gives the latter. */
export function checkImports(
  file: ts.SourceFile,
  packageRoot: string,
  faults: Faults,
): PackageImport[] {
  return moduleNames(file).flatMap((literal) => {
    const specifier = literal.text;
    const fault = ts.isModuleDeclaration(literal.parent)
      ? "A tool cannot declare a module. Install the package's own types, and import it."
      : importFault(specifier, packageRoot);
    if (fault) faults.add(literal, fault);
    if (fault || STD_MODULES.includes(specifier)) return [];
    return [{ specifier, place: faults.place(literal.getStart()) }];
  });
}

function importFault(specifier: string, packageRoot: string): string | undefined {
  if (STD_MODULES.includes(specifier)) return undefined;
  const name = packageNameOf(specifier);
  if (name && findPackage(packageRoot, name)) return undefined;
  const advice = nodeModuleAdvice(specifier);
  if (advice) return `A tool cannot import Node's ${excerpt(specifier)}. ${advice}`;
  if (!name) {
    const allowed = `${STD_MODULES.join(", ")} and installed npm packages`;
    return `A tool is one file, and cannot import ${excerpt(specifier)}. It may import ${allowed}.`;
  }
  if (findPackage(packageRoot, typesPackageOf(name))) return undefined;
  return `The package ${name} is not installed. Do without it, or run this in the toolbox's folder: npm install ${name}`;
}

/** Says what to install for each import that TypeScript found code for, but no types. */
export function checkImportsTyped(
  { file }: Unit,
  errors: readonly ts.Diagnostic[],
  faults: Faults,
): void {
  const untyped = errors.filter(({ code }) => code === UNTYPED_MODULE).map(({ start }) => start);
  for (const literal of untyped.length > 0 ? moduleNames(file) : []) {
    const name = packageNameOf(literal.text);
    if (!name || !untyped.includes(literal.getStart())) continue;
    faults.add(
      literal,
      `The package ${name} has no types for this import. Use another, or run this in the toolbox's folder: npm install ${typesPackageOf(name)}`,
    );
  }
}

function typesPackageOf(name: string): string {
  return `@types/${name.replace(/^@(.+)\//, "$1__")}`;
}
