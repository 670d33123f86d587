import { fenced, type JsonSchema } from "#core";

export function withSchema(prompt: string, schema: JsonSchema): string {
  const wanted = "Reply with one JSON value that matches this JSON Schema, and nothing else.";
  return `${prompt}\n\n${wanted}\n\n${fenced(JSON.stringify(schema), "json")}`;
}

export function repairPrompt(fault: string): string {
  return `That reply cannot be used: ${fault}. Reply again with only the corrected JSON.`;
}
