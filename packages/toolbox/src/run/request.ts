import {
  type Asker,
  badArgument,
  Failure,
  formatBytes,
  formatIssues,
  issueOf,
  type JsonFault,
  type JsonSchema,
  MAX,
  messageOf,
  type SchemaIssue,
  sliced,
  stepsToJson,
  validateJson,
  writeJson,
} from "#core";
import { exceeds } from "#sandbox";

/** The request as JSON text, once it is known to match the schema. No request at all means `{}`. */
export async function encodeRequest(
  name: string,
  schema: JsonSchema,
  request: unknown = {},
  asker: Asker = {},
): Promise<string> {
  const [check, write] = stepsToJson(request, "request");
  const { toolbox } = asker;
  const text = textOrThrow(name, (await sliced(check, toolbox)) ?? (await sliced(write, toolbox)));
  if (exceeds(text, MAX.payloadBytes))
    throw tooLarge(`request is over ${formatBytes(MAX.payloadBytes)}`);

  // What is checked is what the tool will get, with `undefined` dropped and dates as text.
  const issues = await validateJson(schema, text, "request", asker).catch((thrown: unknown) => {
    if (thrown instanceof Failure) throw thrown;
    const message = `The request schema of ${name} is not valid: ${messageOf(thrown)}.`;
    throw badArgument("requestSchema", message);
  });
  if (issues.length > 0) throw invalidRequest(name, issues);
  return text;
}

export function requestText(name: string, request: unknown): string {
  return textOrThrow(name, writeJson(request, "request"));
}

function textOrThrow(name: string, text: string | JsonFault): string {
  if (typeof text === "string") return text;
  throw text.tooLarge ? tooLarge(text.message) : invalidRequest(name, [issueOf(text)]);
}

function invalidRequest(name: string, issues: SchemaIssue[]): Failure {
  return new Failure(
    "invalid_request",
    `The request does not fit ${name}: ${formatIssues(issues)}.`,
    { issues },
  );
}

function tooLarge(cause: string): Failure {
  return new Failure("too_large", `The ${cause}, which is the limit. Send less at a time.`, {
    what: "request",
  });
}
