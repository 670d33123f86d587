import { Failure, messageOf } from "./errors.js";
import { roundingFault } from "./json-numbers.js";
import { findSyntaxFault } from "./json-syntax.js";
import { normalizeText } from "./text.js";

const MERGE_MARKER = /^(<{7}|={7}|>{7})( |$)/m;

/**
 * Parses JSON that may have a BOM or CRLF line ends, and refuses a large number that would be
 * rounded. `origin` names it in a message.
 */
export function parseJson(text: string, origin: string): unknown {
  const clean = normalizeText(text);
  let fault: string | undefined;
  try {
    const value: unknown = JSON.parse(clean);
    fault = roundingFault(clean);
    if (!fault) return value;
  } catch (thrown) {
    fault = `is not valid JSON: ${describeFault(clean) ?? messageOf(thrown)}`;
  }
  throw new Failure("invalid_argument", `${origin} ${fault}.`, { argument: origin });
}

function describeFault(text: string): string | undefined {
  if (text.trim() === "") return "it is empty";
  if (text.includes("\0")) return "it has NUL bytes, as UTF-16 text does. Save it as UTF-8";
  const lineAt = (offset: number): number => text.slice(0, offset).split("\n").length;
  const marker = MERGE_MARKER.exec(text);
  if (marker) return `line ${lineAt(marker.index)} has a git merge marker. Resolve the conflict`;
  const fault = findSyntaxFault(text);
  return fault && `line ${lineAt(fault.offset)} ${fault.cause}`;
}
