import {
  badArgument,
  Failure,
  formatBytes,
  formatIssues,
  type JsonSchema,
  MAX,
  messageOf,
  type SchemaIssue,
  type Validator,
  validatorFor,
  writeJson,
} from "#core";

/** The request as JSON text, once it is known to match the schema. No request at all means `{}`. */
export async function encodeRequest(
  name: string,
  schema: JsonSchema,
  request: unknown = {},
): Promise<string> {
  const text = requestText(name, request);
  const bytes = Buffer.byteLength(text);
  if (bytes > MAX.payloadBytes) throw tooLarge(`request is over ${formatBytes(MAX.payloadBytes)}`);

  // What is checked is what the tool will get, with `undefined` dropped and dates as text.
  const issues = (await validatorOf(name, schema))(JSON.parse(text), "request", bytes);
  if (issues.length > 0) throw invalidRequest(name, issues);
  return text;
}

export function requestText(name: string, request: unknown): string {
  const text = writeJson(request, "request");
  if (typeof text === "string") return text;
  const { path, message } = text;
  if (text.tooLarge) throw tooLarge(message);
  throw invalidRequest(name, [{ path, message: message.slice(path.length + 1) }]);
}

function validatorOf(name: string, schema: JsonSchema): Promise<Validator> {
  return validatorFor(schema).catch((thrown: unknown) => {
    const message = `The request schema of ${name} is not valid: ${messageOf(thrown)}.`;
    throw badArgument("requestSchema", message);
  });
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
