import { createRequire } from "node:module";
import ts from "typescript";
import { expect, test } from "vitest";
import { GLOBAL_DECLARATIONS } from "../../compiler/src/template.js";
import { BASIC_GLOBALS } from "../src/guest/catalog.js";
import { WEB_GLOBALS } from "../src/guest/more-globals.js";
import { valueFrom } from "./tools.js";

const DECLARATIONS = GLOBAL_DECLARATIONS.map((name) =>
  createRequire(import.meta.url).resolve(`#template/types/${name}`),
);

/** The standard libs declare these, and the compiler refuses a tool that uses them. */
const REFUSED = ["Atomics", "SharedArrayBuffer"];

/** An abstract method, and a label that the sandbox's stand-in registry does without. */
const NOT_NEEDED = [
  '"next" in Iterator.prototype',
  "Symbol.toStringTag in FinalizationRegistry.prototype",
];

/** An instance of each class whose prototype does not show all of its members. */
const INSTANCES = {
  AggregateError: "new AggregateError([])",
  Function: "(function () {})",
  RegExp: "/a/",
  TextDecoderStream: "new TextDecoderStream()",
  TextEncoderStream: "new TextEncoderStream()",
  DOMException: "new DOMException()",
};

function programOf(source: string) {
  const options = {
    strict: true,
    target: ts.ScriptTarget.ES2023,
    lib: ["lib.es2023.d.ts"],
    types: [],
  };
  const host = ts.createCompilerHost(options);
  const { readFile } = host;
  host.readFile = (file) => (file === "impl.ts" ? source : readFile(file));
  return ts.createProgram(["impl.ts", ...DECLARATIONS], options, host);
}

/** Every declared value, as the expression of its owner and that of its key. */
function declaredMembers() {
  const program = programOf("");
  const checker = program.getTypeChecker();
  const members: [string, string][] = [];

  function visitMembers(owner: string, type: ts.Type, depth: number) {
    for (const member of checker.getPropertiesOfType(type)) {
      if (member.flags & ts.SymbolFlags.Optional || member.name === "prototype") continue;
      const wellKnown = member.name.match(/^__@(\w+)/)?.[1];
      const key = wellKnown ? `Symbol.${wellKnown}` : JSON.stringify(member.name);
      members.push([owner, key]);
      if (depth > 0 && !wellKnown) visitValue(`${owner}[${key}]`, member, depth - 1);
    }
  }

  function visitValue(path: string, symbol: ts.Symbol, depth: number) {
    const type = checker.getTypeOfSymbol(symbol);
    if (!(type.flags & ts.TypeFlags.Object) || symbol.name === "self") return;
    visitMembers(path, type, depth);
    const prototype = type.getProperties().find(({ name }) => name === "prototype");
    const instance = prototype
      ? checker.getTypeOfSymbol(prototype)
      : type.getConstructSignatures()[0]?.getReturnType();
    if (instance && symbol.name !== "Proxy")
      visitMembers(INSTANCES[symbol.name] ?? `${path}.prototype`, instance, 0);
  }

  for (const symbol of checker.getSymbolsInScope(
    program.getSourceFile("impl.ts"),
    ts.SymbolFlags.Value,
  )) {
    if (["globalThis", ...REFUSED].includes(symbol.name)) continue;
    members.push(["globalThis", JSON.stringify(symbol.name)]);
    visitValue(symbol.name, symbol, 1);
  }
  return members;
}

test("every global and member that is declared exists in the isolate", async () => {
  const members = declaredMembers();
  const checks = members.map(([owner, key]) => `${key} in ${owner}`);
  const present = await valueFrom(`return [${checks.join(",\n")}];`);
  expect(checks.filter((check, at) => !present[at] && !NOT_NEEDED.includes(check))).toEqual([]);

  const provided = [BASIC_GLOBALS, WEB_GLOBALS].flatMap(Object.values).flat();
  const samples = [
    ...provided.map((name) => `"${name}" in globalThis`),
    '"union" in Set.prototype',
    '"flatMap" in Iterator.prototype',
    '"json" in Response.prototype',
    '"digest" in crypto["subtle"]',
    '"segment" in Intl["Segmenter"].prototype',
  ];
  expect(samples.filter((sample) => !checks.includes(sample))).toEqual([]);
});

test("a tool's Request type is its own, beside fetch's constructor", () => {
  const errorsIn = (source) => {
    const program = programOf(source);
    return ["impl.ts", ...DECLARATIONS]
      .flatMap((file) => program.getSemanticDiagnostics(program.getSourceFile(file)))
      .map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, "\n"));
  };
  const run = "export const run = (request: Request) => fetch(new Request(request.url));";
  expect(errorsIn(`export type Request = { url: string };\n${run}`)).toEqual([]);
  expect(errorsIn(run)).toEqual([expect.stringContaining("'Request' refers to a value")]);
});
