// A tool's text is matched on the host's own thread, where a glob library's backtracking regular
// expression could hang it. Matching here takes at worst the text's length times the pattern's.

const CLASS = /\[[^[\]]+\]/gu;
const TOKEN = new RegExp(`${CLASS.source}|.`, "gsu");

/** A star, a character that stands for itself, or a test of one character. */
type Token = string | ((character: string) => boolean);

/** Whether `text` fits a pattern in which `*` stands for any text, slashes included. */
export function matchesWildcard(pattern: string, text: string): boolean {
  return matches(pattern, text);
}

/** Whether a pattern for `globTest` can match more than itself. */
export function isGlob(pattern: string): boolean {
  return /[*?[]/.test(pattern);
}

/** The pattern with each `[a-z]` loosened to `?`. */
export function withoutClasses(pattern: string): string {
  return pattern.replace(CLASS, "?");
}

/** Tests one name against `*`, `?` and `[a-z]`. A folder that is called `[id]` matches itself. */
export function globTest(pattern: string): (name: string) => boolean {
  if (!isGlob(pattern)) return (name) => name === pattern;
  const tokens = (pattern.match(TOKEN) ?? []).map(parseToken);
  return (name) => name === pattern || matches(tokens, [...name]);
}

function parseToken(text: string): Token {
  if (text === "?") return () => true;
  if (!text.startsWith("[") || text === "[") return text;
  const negated = /^\[[!^]/.test(text);
  const ranges = [...text.slice(negated ? 2 : 1, -1).matchAll(/(.)(?:-(.))?/gsu)];
  return (character) =>
    negated !== ranges.some(([, low = "", high = low]) => low <= character && character <= high);
}

/** On a mismatch only the latest star takes one more character: no earlier one could do better. */
function matches(tokens: ArrayLike<Token>, characters: ArrayLike<string>): boolean {
  let star: { token: number; character: number } | undefined;
  let next = 0;
  for (let at = 0; at < characters.length; ) {
    const token = tokens[next];
    const character = characters[at] as string;
    if (token === "*") {
      if (++next === tokens.length) return true;
      star = { token: next, character: at };
    } else if (typeof token === "function" ? token(character) : token === character) {
      next++;
      at++;
    } else if (star) {
      next = star.token;
      at = ++star.character;
    } else {
      return false;
    }
  }
  while (tokens[next] === "*") next++;
  return next === tokens.length;
}
