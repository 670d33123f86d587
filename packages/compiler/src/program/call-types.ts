import { type CallSchemas, declareRecursive, type JsonSchema, typeText } from "#core";

/** Types `call`. A result that no schema describes is `any`, as JSON.parse's is. */
export function declareCalls(calls: Record<string, CallSchemas>, flat = false): string {
  const modules: string[] = [];
  const spell = (name: string, schema: JsonSchema): string => {
    const text = typeText(schema, { compact: true });
    const aliases =
      !flat && text !== "unknown" && declareRecursive(name, schema, { compact: true });
    if (!aliases) return text;
    // A module of their own keeps the aliases from the source, and from those of other tools.
    const specifier = `"toolkiln:types/${modules.length}"`;
    modules.push(`declare module ${specifier} { ${aliases} }`);
    return `import(${specifier}).${name}`;
  };
  const members = Object.entries(calls).map(([name, { requestSchema, resultSchema = {} }]) => {
    const [request, result] = [spell("Request", requestSchema), spell("Result", resultSchema)];
    const types = `request: ${request}; result: ${result === "unknown" ? "any" : result}`;
    return `${JSON.stringify(name)}: { ${types} };`;
  });
  const tools = `declare module "std:tools" { export interface Tools { ${members.join("\n")} } }`;
  return [tools, ...modules].join("\n");
}
