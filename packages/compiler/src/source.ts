import { Failure, formatBytes, invalidArgument, MAX, normalizeText } from "#core";

/**
 * Code as it is checked and saved: well-formed text with LF line ends. A lone CR becomes LF too,
 * since it ends a line for JavaScript but would overwrite one on a reviewer's terminal.
 */
export function parseCode(argument: "source" | "request", given: unknown): string {
  if (typeof given !== "string") throw invalidArgument(argument, "TypeScript text", given);
  // Not even dropping a CR from every line could bring a text of twice the limit within it.
  const hopeless = given.length > 2 * MAX.sourceBytes;
  const bytes = hopeless ? undefined : Buffer.from(normalizeText(given).replaceAll("\r", "\n"));
  if (bytes && bytes.length <= MAX.sourceBytes) return bytes.toString();
  throw new Failure(
    "too_large",
    `The ${argument} is over the limit of ${formatBytes(MAX.sourceBytes)}. Make it shorter, and pass any data in a request.`,
    { what: argument, limit: MAX.sourceBytes },
  );
}
