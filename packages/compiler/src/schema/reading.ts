import { AnyType, type BaseType } from "ts-json-schema-generator";
import ts from "typescript";
import { formatPath, type JsonSchema } from "#core";
import type { Unit } from "../program/compiler.js";

export type Role = "request" | "result";

/** The state of one walk over a type. A shape is the generator's model of a type. */
export interface Reading {
  role: Role;
  unit: Unit;
  format(shape: BaseType): JsonSchema;
  faults: { node: ts.Node; message: string }[];
  /** The types that the walk is inside. One that is met again is recursive. */
  ancestors: ts.Type[];
  /** The name of each recursive type, and what each name stands for. */
  names: Map<ts.Type, string>;
  definitions: Map<string, BaseType>;
  parts: number;
}

/** Where a type stands in the request or result. */
export interface Place {
  /** Such as `request.rows[].date`. */
  path: string;
  /** The nearest declaration in the tool's own source. */
  node: ts.Node;
  /** How the type is written there, if it is. */
  written?: ts.TypeNode;
}

export function rootPlace(node: ts.Declaration, { role }: Reading): Place {
  return { path: role, node, written: ts.isTypeAliasDeclaration(node) ? node.type : undefined };
}

export function fieldPlace(field: ts.Symbol, parent: Place, { unit }: Reading): Place {
  const node = field.declarations?.find((declared) =>
    unit.ownFiles.includes(declared.getSourceFile()),
  );
  return {
    path: formatPath(parent.path, [field.name]),
    node: node ?? parent.node,
    written: node && ts.isPropertySignature(node) ? node.type : undefined,
  };
}

export function itemPlace({ path, node, written }: Place): Place {
  const list = written && ts.isTypeOperatorNode(written) ? written.type : written;
  const item = list && ts.isArrayTypeNode(list) ? list.elementType : undefined;
  return { path: `${path}[]`, node, written: item };
}

/** Notes a fault, and gives a shape to carry on with, so that the rest are found too. */
export function refuse({ path, node }: Place, problem: string, reading: Reading): BaseType {
  reading.faults.push({ node, message: `${path} ${problem}` });
  return new AnyType();
}
