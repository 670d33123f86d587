/** Text as an editor or git may have saved it, with no BOM and with LF line ends. */
export function normalizeText(text: string): string {
  return text.replace(/^\uFEFF+/, "").replace(/(?<!\r)\r+\n/g, "\n");
}

/** A value as it would be typed, cut short enough for a message. */
export function excerpt(value: unknown, length = 80): string {
  return cutText(spell(value, length), length);
}

/** At most `length` units of a text, with `…` if it was cut, and never half a character. */
export function cutText(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, length - 1).replace(/[\uD800-\uDBFF]$/, "")}…`;
}

function spell(value: unknown, length: number): string {
  if (value === undefined) return "missing";
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" && typeof value !== "string") return String(value);
  // What could never show is left out, so that a huge value costs no more than a small one.
  let room = length;
  const shown = (_: string, part: unknown): unknown => {
    if (part === undefined || room-- < 0) return undefined;
    return typeof part === "string" || Array.isArray(part) ? part.slice(0, length) : part;
  };
  try {
    return JSON.stringify(value, shown) ?? "missing";
  } catch {
    return "a value that is not JSON";
  }
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** A word as a POSIX shell needs it typed, for commands that a message suggests. */
export function shellWord(word: string): string {
  return word !== "" && !/[^\w./:@=+-]/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** A Markdown code block whose fence is longer than any run of backticks in the text. */
export function fenced(text: string, language = ""): string {
  const runs = text.match(/`{3,}/g) ?? [];
  const fence = "`".repeat(runs.reduce((longest, run) => Math.max(longest, run.length + 1), 3));
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

export function formatBytes(bytes: number): string {
  if (bytes < 1024) return `${bytes} bytes`;
  const [unit, size] = bytes < 2 ** 20 ? ["KB", 1024] : ["MB", 2 ** 20];
  return `${Number((bytes / size).toFixed(1))} ${unit}`;
}

/** A regular expression for this text alone. */
export function literalPattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
}

/** What a screen would obey or hide: controls, direction marks, invisible letters. Not emoji's selector. */
export const UNSEEN =
  /(?![\n\t]|\uFE0F)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

/** Text from a user, a model or a tool, made safe to show. The escapes are also valid in JSON. */
export function visible(text: string): string {
  const escaped = (unit: string): string =>
    `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replace(UNSEEN, (unseen) => unseen.split("").map(escaped).join(""));
}
