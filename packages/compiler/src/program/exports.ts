import ts from "typescript";
import type { Unit } from "./compiler.js";
import type { Faults } from "./faults.js";
import { docComment, resolveAlias } from "./syntax.js";

/** A type, and the declaration that a fault in it is reported at. */
export interface Subject {
  type: ts.Type;
  node: ts.Declaration;
}

export interface RunFunction {
  /** What it returns, once awaited. */
  result: Subject;
  parameters: readonly ts.Symbol[];
  async: boolean;
  docstring?: string;
}

export function findExport({ file, checker }: Unit, name: string): ts.Symbol | undefined {
  const module = checker.getSymbolAtLocation(file);
  const symbol = module && checker.tryGetMemberInModuleExports(name, module);
  return symbol && resolveAlias(symbol, checker);
}

/** The exported type `Request`. */
export function findRequest(unit: Unit): Subject | undefined {
  const symbol = findExport(unit, "Request");
  const node = symbol?.declarations?.[0];
  if (!symbol || !node || !(symbol.flags & ts.SymbolFlags.Type)) return undefined;
  return { type: unit.checker.getDeclaredTypeOfSymbol(symbol), node };
}

/** The exported function `run`. */
export function findRun(unit: Unit, faults: Faults): RunFunction | undefined {
  const { checker } = unit;
  const symbol = findExport(unit, "run");
  const node = symbol?.valueDeclaration;
  const signatures = symbol && node ? checker.getTypeOfSymbol(symbol).getCallSignatures() : [];
  const [signature] = signatures;
  if (!node || !signature || node.getSourceFile() !== unit.file) {
    faults.add(undefined, "A tool must export a function: export function run(request: Request)");
    return undefined;
  }
  if (signatures.length > 1) faults.add(node, "run cannot have overloads. Give it one signature.");
  const returned = signature.getReturnType();
  const type = checker.getAwaitedType(returned) ?? returned;
  const statement = ts.isVariableDeclaration(node) ? node.parent.parent : node;
  const docstring = docComment(statement)
    ?.split(/^\s*@\w/m)[0]
    ?.trim();
  const { parameters } = signature;
  return { result: { type, node }, parameters, async: type !== returned, docstring };
}

/** The wrapper calls `run` with one argument, a `Request`. */
export function checkParameters(
  { parameters }: RunFunction,
  request: Subject | undefined,
  { checker }: Unit,
  faults: Faults,
): void {
  const [first, second] = parameters;
  if (!first) return;
  const extra = second?.valueDeclaration;
  if (extra && !(ts.isParameter(extra) && checker.isOptionalParameter(extra))) {
    faults.add(extra, "run takes one argument, the request. Make this a field of Request.");
  }
  const declaration = first.valueDeclaration;
  if (!request) {
    faults.add(declaration, "Export the type of this parameter: export type Request = { … };");
    return;
  }
  const declared = checker.getTypeOfSymbol(first);
  const accepted = declared.isTypeParameter() ? declared.getConstraint() : declared;
  if (accepted && !checker.isTypeAssignableTo(request.type, accepted)) {
    faults.add(declaration, "run must accept the request. Write: run(request: Request)");
  }
}
