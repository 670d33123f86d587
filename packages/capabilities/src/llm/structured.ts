import {
  badArgument,
  Failure,
  fenced,
  formatBytes,
  formatIssues,
  type Json,
  type JsonSchema,
  type Message,
  messageOf,
  type Validator,
  validatorFor,
} from "#core";
import { extractJson } from "#model";

/** A schema is compiled in the host, where nothing can interrupt that. */
const LONGEST_SCHEMA = 65_536;

/** Throws if a tool's schema cannot be used, so that no call is paid for in vain. */
export async function compileSchema(schema: JsonSchema): Promise<Validator> {
  if (JSON.stringify(schema).length > LONGEST_SCHEMA) {
    const message = `schema is over the limit of ${formatBytes(LONGEST_SCHEMA)}. Use a simpler one.`;
    throw new Failure("too_large", message, { what: "schema", limit: LONGEST_SCHEMA });
  }
  return validatorFor(schema).catch((thrown) => {
    throw badArgument("schema", `schema must be a valid JSON Schema: ${messageOf(thrown)}.`);
  });
}

/** A value that passes `validate`. A reply that does not is sent back once, with its fault. */
export async function askForValue(
  ask: (messages: Message[]) => Promise<string>,
  messages: Message[],
  validate: Validator,
  model: string,
): Promise<Json> {
  const reply = await ask(messages);
  const first = read(reply, validate);
  if ("value" in first) return first.value;

  const repair: Message[] = [
    { role: "assistant", content: reply },
    { role: "user", content: repairPrompt(first.fault) },
  ];
  const second = read(await ask([...messages, ...repair]), validate);
  if ("value" in second) return second.value;
  const message =
    `The model ${model} twice gave a reply that misses the schema: ${second.fault}. ` +
    "Simplify the schema, or use a stronger model.";
  throw new Failure("model_error", message, { model });
}

function read(reply: string, validate: Validator): { value: Json } | { fault: string } {
  const { value, fault = "holds no JSON" } = extractJson(reply);
  if (value === undefined) return { fault: `it ${fault}` };
  const issues = validate(value, "reply", reply.length);
  return issues.length === 0 ? { value } : { fault: formatIssues(issues) };
}

export function withSchema(prompt: string, schema: JsonSchema): string {
  const wanted = "Reply with one JSON value that matches this JSON Schema, and nothing else.";
  return `${prompt}\n\n${wanted}\n\n${fenced(JSON.stringify(schema), "json")}`;
}

function repairPrompt(fault: string): string {
  return `That reply cannot be used: ${fault}. Reply again with only the corrected JSON.`;
}
