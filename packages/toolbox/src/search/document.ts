import { isRecord, type JsonSchema } from "#core";

/** What search reads of a tool. */
export interface Searchable {
  name: string;
  /** The purpose and the docstring. */
  description: string;
  /** Read for the names of its parameters. */
  requestSchema: JsonSchema;
}

/** A tool as text. */
export interface Document {
  name: string;
  description: string;
  parameters: string;
}

/** A score for each tool that matches, by the tool's place in the list. Higher is better. */
export type Scores = Map<number, number>;

export function documentOf({ name, description, requestSchema }: Searchable): Document {
  return { name, description, parameters: [...parameterNames(requestSchema)].join(" ") };
}

/** At any depth, since a request's fields may be inside a union, a list or a definition. */
function parameterNames(schema: JsonSchema): Set<string> {
  const names = new Set<string>();
  const parts = new Set<object>([schema]);
  for (const part of parts) {
    for (const [keyword, value] of Object.entries(part)) {
      const fields = keyword === "properties" && isRecord(value) ? value : undefined;
      for (const name of Object.keys(fields ?? {})) names.add(name);
      for (const inner of fields ? Object.values(fields) : [value]) {
        if (typeof inner === "object" && inner !== null) parts.add(inner);
      }
    }
  }
  return names;
}
