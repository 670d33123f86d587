import { type AnyNode, type ImportDeclaration, type Program, parse } from "acorn";
import { ancestor } from "acorn-walk";

export const PACKAGE_ENTRY = "packages.js";

/**
 * A module that takes from packages just what the tool's code does, so that the rest of them can be
 * left out, and exports that by specifier. `code` is the tool's own, as an ES module.
 */
export function packageEntry(code: string): string | undefined {
  const program = parse(code, { ecmaVersion: "latest", sourceType: "module" });
  const imports = program.body
    .filter((node) => node.type === "ImportDeclaration")
    .filter(({ source }) => !String(source.value).startsWith("std:"));
  if (imports.length === 0) return undefined;

  const specifiers = [...new Set(imports.map(({ source }) => source.value))];
  const modules = specifiers.map((specifier) => {
    const same = imports.filter(({ source }) => source.value === specifier);
    return `${JSON.stringify(specifier)}: ${moduleFor(same, program)}`;
  });
  return [
    // Gives packages Node's globals, before any of them starts.
    'import "std:node";',
    // Each on one line, which an error can quote.
    ...imports.map(({ start, end }) => code.slice(start, end).replaceAll("\n", "")),
    `export default { __proto__: null, ${modules.join(", ")} };`,
  ].join("\n");
}

/** An expression for what these declarations take from their one module. */
function moduleFor(declarations: ImportDeclaration[], program: Program): string {
  const members = new Map<string, string>();
  let whole = "";
  for (const binding of declarations.flatMap(({ specifiers }) => specifiers)) {
    const local = binding.local.name;
    if (binding.type === "ImportDefaultSpecifier") members.set("default", local);
    else if (binding.type === "ImportSpecifier") members.set(nameOf(binding.imported), local);
    else {
      const used = membersUsed(local, program);
      if (!used) return local;
      whole = wholeIfCommonJs(local);
      for (const name of used) members.set(name, `${local}[${JSON.stringify(name)}]`);
    }
  }
  const getters = [...members.keys()]
    .sort()
    .map((name) => `get ${JSON.stringify(name)}() { return ${members.get(name)}; }`);
  return `${whole}{ ${getters.join(", ")} }`;
}

/**
 * A CommonJS module's functions may reach each other through `this`, and none of it is left out
 * anyway. Only its namespace inherits `valueOf`: to name the namespace itself would keep all of an ES module.
 */
function wholeIfCommonJs(namespace: string): string {
  return `${namespace}.valueOf === {}.valueOf ? ${namespace}.valueOf() : `;
}

/** The members that are read of a namespace, unless it is also used whole. */
function membersUsed(namespace: string, program: Program): string[] | undefined {
  const names: (string | undefined)[] = [];
  ancestor(program, {
    Identifier(node, _, path) {
      if (node.name !== namespace) return;
      const parent = path.at(-2) as AnyNode;
      const isPlain = parent.type === "MemberExpression" && !parent.computed;
      names.push(isPlain ? nameOf(parent.property) : undefined);
    },
  });
  return names.every((name) => name !== undefined) ? names : undefined;
}

function nameOf(node: AnyNode): string {
  return node.type === "Identifier" ? node.name : String(Reflect.get(node, "value"));
}
