// Permissions are matched on the host's own thread, where a glob library's backtracking regular
// expression could hang it. Matching here takes at worst the name's length times the pattern's.

const STAR = Symbol("*");
const CLASS = /\[[^[\]]+\]/gu;
const TOKEN = new RegExp(`${CLASS.source}|.`, "gsu");

type Token = typeof STAR | ((character: string) => boolean);

export function hasWildcards(pattern: string): boolean {
  return /[*?[]/.test(pattern);
}

/** The pattern with each `[a-z]` loosened to `?`. */
export function withoutClasses(pattern: string): string {
  return pattern.replace(CLASS, "?");
}

/** Tests one name against `*`, `?` and `[a-z]`. A folder that is called `[id]` matches itself. */
export function wildcardTest(pattern: string): (name: string) => boolean {
  if (!hasWildcards(pattern)) return (name) => name === pattern;
  const tokens = (pattern.match(TOKEN) ?? []).map(parseToken);
  return (name) => name === pattern || matches(tokens, [...name]);
}

function parseToken(text: string): Token {
  if (text === "*") return STAR;
  if (text === "?") return () => true;
  if (!text.startsWith("[") || text === "[") return (character) => character === text;
  const negated = /^\[[!^]/.test(text);
  const ranges = [...text.slice(negated ? 2 : 1, -1).matchAll(/(.)(?:-(.))?/gsu)];
  return (character) =>
    negated !== ranges.some(([, low = "", high = low]) => low <= character && character <= high);
}

/** On a mismatch only the latest star takes one more character: no earlier one could do better. */
function matches(tokens: Token[], characters: string[]): boolean {
  let star: { token: number; character: number } | undefined;
  let next = 0;
  for (let at = 0; at < characters.length; ) {
    const token = tokens[next];
    if (token === STAR) {
      star = { token: ++next, character: at };
    } else if (token?.(characters[at] as string)) {
      next++;
      at++;
    } else if (star) {
      next = star.token;
      at = ++star.character;
    } else {
      return false;
    }
  }
  return tokens.slice(next).every((token) => token === STAR);
}
