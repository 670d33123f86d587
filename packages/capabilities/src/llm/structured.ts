import {
  type Asker,
  badArgument,
  Failure,
  fenced,
  formatBytes,
  formatIssues,
  issueOf,
  type Json,
  type JsonSchema,
  type Message,
  messageOf,
  type SchemaIssue,
  validateJson,
  writeJson,
} from "#core";
import { extractJson } from "#model";

/** The ways in which a model's value misses the schema that a tool gave. */
export type ReplyCheck = (value: Json) => Promise<SchemaIssue[]>;

/** Compiling a schema holds up the one thread that all slow validations share. */
const LONGEST_SCHEMA = 65_536;

/** Throws if a tool's schema cannot be used, so that no call is paid for in vain. */
export async function compileSchema(schema: JsonSchema, asker: Asker): Promise<ReplyCheck> {
  if (JSON.stringify(schema).length > LONGEST_SCHEMA) {
    const message = `schema is over the limit of ${formatBytes(LONGEST_SCHEMA)}. Use a simpler one.`;
    throw new Failure("too_large", message, { what: "schema", limit: LONGEST_SCHEMA });
  }
  const validate: ReplyCheck = async (value) => {
    const text = writeJson(value, "reply");
    return typeof text === "string" ? validateJson(schema, text, "reply", asker) : [issueOf(text)];
  };
  await validate(null).catch((thrown: unknown) => {
    if (thrown instanceof Failure) throw thrown;
    throw badArgument("schema", `schema must be a valid JSON Schema: ${messageOf(thrown)}.`);
  });
  return validate;
}

/** A value that passes `validate`. A reply that does not is sent back once, with its fault. */
export async function askForValue(
  ask: (messages: Message[]) => Promise<string>,
  messages: Message[],
  validate: ReplyCheck,
  model: string,
): Promise<Json> {
  const reply = await ask(messages);
  const first = await read(reply, validate);
  if ("value" in first) return first.value;

  const repair: Message[] = [
    { role: "assistant", content: reply },
    { role: "user", content: repairPrompt(first.fault) },
  ];
  const second = await read(await ask([...messages, ...repair]), validate);
  if ("value" in second) return second.value;
  const message =
    `The model ${model} twice gave a reply that misses the schema: ${second.fault}. ` +
    "Simplify the schema, or use a stronger model.";
  throw new Failure("model_error", message, { model });
}

async function read(
  reply: string,
  validate: ReplyCheck,
): Promise<{ value: Json } | { fault: string }> {
  const { value, fault = "holds no JSON" } = extractJson(reply);
  if (value === undefined) return { fault: `it ${fault}` };
  const issues = await validate(value);
  return issues.length === 0 ? { value } : { fault: formatIssues(issues) };
}

export function withSchema(prompt: string, schema: JsonSchema): string {
  const wanted = "Reply with one JSON value that matches this JSON Schema, and nothing else.";
  return `${prompt}\n\n${wanted}\n\n${fenced(JSON.stringify(schema), "json")}`;
}

function repairPrompt(fault: string): string {
  return `That reply cannot be used: ${fault}. Reply again with only the corrected JSON.`;
}
