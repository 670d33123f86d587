import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import {
  commentFor,
  declareType,
  type JsonSchema,
  type Limits,
  normalizeText,
  typeText,
} from "#core";

/** The files of toolbox-template/types that declare a tool's globals. */
export const GLOBAL_DECLARATIONS = ["globals.d.ts", "crypto.d.ts", "streams.d.ts", "events.d.ts"];

const texts = new Map<string, string>();

/** A file of Toolkiln's own toolbox-template folder. No copy in a user's toolbox is ever read. */
export function templateText(name: string): string {
  const text =
    texts.get(name) ??
    normalizeText(
      readFileSync(createRequire(import.meta.url).resolve(`#template/${name}`), "utf8"),
    );
  texts.set(name, text);
  return text;
}

/** tool.ts. */
export function wrapperText({ maxTime, maxCost, maxMemory }: Limits): string {
  return fill("tool.ts.template", { maxTime, maxCost, maxMemory });
}

/** index.mjs. */
export function handleText(name: string): string {
  return fill("index.mjs.template", { name });
}

/** index.d.mts. Its types are spelt from the schemas, so no text of a user's is pasted as code. */
export function handleTypesText(
  tool: { requestSchema: JsonSchema; resultSchema: JsonSchema; docstring?: string },
  flatTypes = false,
): string {
  const declare = (name: string, schema: JsonSchema): string =>
    flatTypes ? `type ${name} = ${typeText(schema)};` : declareType(name, schema);
  return fill("index.d.mts.template", {
    request: declare("Request", tool.requestSchema),
    output: declare("Output", tool.resultSchema),
    comment: commentFor({ description: tool.docstring }) ?? "/** Runs the tool in the sandbox. */",
  });
}

function fill(template: string, values: Record<string, string | number>): string {
  return templateText(template).replace(/\{\{(\w+)\}\}/g, (_, key: string) => String(values[key]));
}
