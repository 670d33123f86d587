import { badArgument, excerpt, type Failure, type JsonSchema, roundingFault } from "#core";
import type { Column } from "./columns.js";
import { parseLine } from "./jsonl.js";

/** A spreadsheet saves TRUE and FALSE in its user's language. */
const TRUE = /^(true|yes|1|wahr|vrai|verdadero|verdadeiro|vero|waar)$/i;
const FALSE = /^(false|no|0|falsch|faux|falso|onwaar)$/i;
const NUMERAL = /^[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?$/i;
/** From here up, a spreadsheet saves 123456789012 as 1.23457E+11. */
const SHORTENED_FROM = 1e11;

const WANTED: Record<string, string> = {
  number: "a number such as 1234.5, with no thousands separator or unit",
  integer: "a whole number such as 1234",
  boolean: "TRUE or FALSE",
  array: 'a JSON list such as ["a", "b"]',
  object: 'a JSON object such as {"a": 1}',
};

type Refuse = (cause: string) => Failure;

/** A cell as its field's type. `undefined` leaves the field out. The run checks the rest. */
export function cellValue(
  text: string,
  { choices, required }: Column,
  place: string,
  delimiter: string,
): unknown {
  const refuse: Refuse = (cause) => badArgument(place, `${place}: ${excerpt(text)} ${cause}.`);
  const takes = (...types: string[]): boolean =>
    choices.some(({ type }) => types.includes(String(type)));
  const takesText = choices.some((one) => !("const" in one) && (one.type ?? "string") === "string");
  const word = text.trim();

  if (takesText ? text === "" : word === "") {
    if (!required) return undefined;
    if (takes("null")) return null;
  }
  if (takesText) return text;
  const [listed, rival] = valuesLike(word, choices);
  if (listed !== undefined && rival === undefined) return listed;
  if (takes("null") && /^null$/i.test(word)) return null;
  if (takes("number", "integer") && NUMERAL.test(word)) return numberIn(word, delimiter, refuse);
  if (takes("boolean") && (TRUE.test(word) || FALSE.test(word))) return TRUE.test(word);
  if (takes("array", "object") && /^[[{]/.test(word))
    return parseLine(word, `${place}: ${excerpt(text)}`);
  const wanted = choices.map((one) =>
    "const" in one ? excerpt(one.const) : (WANTED[String(one.type)] ?? one.type),
  );
  throw refuse(`does not fit. Write ${[...new Set(wanted)].join(" or ")}`);
}

/** The listed texts that the word spells exactly, or else in another case. */
function valuesLike(word: string, choices: JsonSchema[]): string[] {
  const values = [...new Set(choices.map((one) => one.const))].filter(
    (one) => typeof one === "string",
  );
  return values.includes(word)
    ? [word]
    : values.filter((one) => one.toLowerCase() === word.toLowerCase());
}

function numberIn(numeral: string, delimiter: string, refuse: Refuse): number {
  const plain = numeral.replace(",", ".");
  const value = Number(plain);
  // Semicolons come from the countries where a point sets off thousands.
  if (/^[+-]?[1-9]\d{0,2}\.\d{3}$/.test(plain) && (plain !== numeral || delimiter === ";")) {
    const whole = plain.replace(".", "");
    throw refuse(`could be ${whole} or ${plain}. Write ${whole}, or ${plain}0 for the fraction`);
  }
  if (/e/i.test(plain) && Math.abs(value) >= SHORTENED_FROM)
    throw refuse("may have lost digits in a spreadsheet. Format the column to show every digit");
  if (roundingFault(plain))
    throw refuse("is so large that it would be rounded. The tool must take it as text");
  return value;
}
