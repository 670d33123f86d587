import ts from "typescript";
import { isFailure, type Json, type Permissions } from "#core";
import { parsePermissions } from "#core/forms";
import { parse } from "../program/compiler.js";
import { Faults } from "../program/faults.js";

export const PERMISSIONS_FORM =
  "permissions is read without running the tool, so write it as one plain literal, with no variables, spreads or calls: export const permissions = { … };";

/** A source's `export const permissions`, and what it grants unless it is at fault. */
export interface Declared {
  node?: ts.VariableDeclaration;
  permissions?: Permissions;
}

/** The tools that a source asks to call. Its faults are left for the check to report. */
export function permittedTools(source: string): string[] {
  const file = parse(source);
  return [...new Set(readPermissions(file, new Faults(file)).permissions?.tools)];
}

export function readPermissions(file: ts.SourceFile, faults: Faults): Declared {
  const node = file.statements
    .filter(ts.isVariableStatement)
    .flatMap(({ declarationList }) => [...declarationList.declarations])
    .find(
      (declaration) =>
        declaration.name.getText() === "permissions" &&
        ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.Export,
    );
  if (!node) return { permissions: {} };
  const computed: ts.Node[] = [];
  const value = evaluate(node.initializer ?? node, computed);
  if (computed.length > 0) {
    faults.add(computed[0], PERMISSIONS_FORM);
    return { node };
  }
  try {
    return { node, permissions: parsePermissions(value, "permissions") };
  } catch (thrown) {
    if (!isFailure(thrown, "invalid_argument")) throw thrown;
    faults.add(node, thrown.message);
    return { node };
  }
}

/** The value of a literal. Each part that would need running is put in `computed`. */
function evaluate(node: ts.Node, computed: ts.Node[]): Json {
  if (ts.isStringLiteralLike(node)) return node.text;
  if (ts.isNumericLiteral(node)) return Number(node.text);
  if (node.kind === ts.SyntaxKind.TrueKeyword) return true;
  if (node.kind === ts.SyntaxKind.FalseKeyword) return false;
  if (ts.isArrayLiteralExpression(node)) {
    return node.elements.map((element) => evaluate(element, computed));
  }
  if (ts.isObjectLiteralExpression(node)) {
    return Object.fromEntries(node.properties.flatMap((member) => entryOf(member, computed)));
  }
  if (
    ts.isAssertionExpression(node) ||
    ts.isSatisfiesExpression(node) ||
    ts.isParenthesizedExpression(node)
  ) {
    return evaluate(node.expression, computed);
  }
  computed.push(node);
  return null;
}

function entryOf(member: ts.ObjectLiteralElementLike, computed: ts.Node[]): [string, Json][] {
  if (ts.isPropertyAssignment(member) && !ts.isComputedPropertyName(member.name)) {
    return [[member.name.text, evaluate(member.initializer, computed)]];
  }
  computed.push(member);
  return [];
}
