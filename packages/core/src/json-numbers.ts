/** A numeral's significant digits, and the power of ten of the last: 1200 is `["12", 2]`. */
export function decimalOf(numeral: string): [digits: string, power: number] {
  const [mantissa = "", exponent = 0] = numeral.replace(/^-/, "").split(/e/i);
  const [whole = "", fraction = ""] = mantissa.split(".");
  const digits = (whole + fraction).replace(/^0+/, "");
  const significant = digits.replace(/(?<!0)0+$/, "");
  return [significant, Number(exponent) - fraction.length + digits.length - significant.length];
}

/** A numeral that is past 2^53 in plain digits, or that may be past the largest number. */
const LARGE = /\d(?:(?<![\d.]\d)\d{15}|[eE]\+?\d{3})/;
const ESCAPE_QUOTE_OR_LARGE = /\\.|"|(?<![\d.])-?(?:\d{16}|\d+(?:\.\d+)?[eE]\+?\d{3})[\d.eE+-]*/g;
/** Room for any physical constant. Of rounded 19-digit ids, one in thousands is this round. */
const MOST_TRUSTED_DIGITS = 12;

/**
 * What is wrong, if valid JSON text has a large number that parsing would change. It follows the
 * text's name. A fraction may lose digits, as it does in any program, and all that `JSON.stringify`
 * writes is kept.
 */
export function roundingFault(json: string): string | undefined {
  if (!LARGE.test(json)) return undefined;
  let quoted = false;
  for (const [token] of json.matchAll(ESCAPE_QUOTE_OR_LARGE)) {
    if (token === '"') quoted = !quoted;
    else if (!quoted && isRounded(token)) return tooLong(token, "would be rounded");
  }
  return undefined;
}

/** The same for a value that other code has parsed, whose own digits are no longer known. */
export function parsedRoundingFault(value: unknown): string | undefined {
  // A Set visits what is added to it, once each: no cycle or depth can stop the walk.
  const parts = new Set([value]);
  for (const part of parts) {
    if (isUnsafe(part) && decimalOf(String(part))[0].length > MOST_TRUSTED_DIGITS) {
      return tooLong(String(part), "may have been rounded");
    }
    for (const member of typeof part === "object" ? Object.values(part ?? {}) : []) {
      if (typeof member === "object" || isUnsafe(member)) parts.add(member);
    }
  }
  return undefined;
}

function isUnsafe(value: unknown): boolean {
  return typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
}

function isRounded(numeral: string): boolean {
  const value = Number(numeral);
  if (!Number.isFinite(value)) return true;
  if (!isUnsafe(value) || !/^-?\d{16}/.test(numeral)) return false;
  return decimalOf(numeral).join() !== decimalOf(String(value)).join();
}

function tooLong(numeral: string, fate: string): string {
  const shown = numeral.length > 40 ? `${numeral.slice(0, 39)}…` : numeral;
  return `has the number ${shown}, which is so large that it ${fate}. Send it as text, in quotes`;
}
