// A tool's text is matched on the host's own thread, where a glob library's backtracking regular
// expression could hang it. Matching here takes at worst the text's length times the pattern's.

const CLASS = /\[[^[\]]+\]/gu;
const TOKEN = new RegExp(`${CLASS.source}|.`, "gsu");

type Token = (character: string) => boolean;

/** Whether `text` fits a pattern in which `*` stands for any text, slashes included. */
export function matchesWildcard(pattern: string, text: string): boolean {
  return matches(pattern.split("*"), text.length, (part, from) => text.indexOf(part, from));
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
  const parts: Token[][] = [[]];
  for (const text of pattern.match(TOKEN) ?? []) {
    if (text === "*") parts.push([]);
    else parts.at(-1)?.push(parseToken(text));
  }
  return (name) => {
    const characters = [...name];
    const find = (part: Token[], from: number): number => {
      for (let at = from; at + part.length <= characters.length; at++) {
        if (part.every((token, offset) => token(characters[at + offset] as string))) return at;
      }
      return -1;
    };
    return name === pattern || matches(parts, characters.length, find);
  };
}

function parseToken(text: string): Token {
  if (text === "?") return () => true;
  if (!text.startsWith("[") || text === "[") return (character) => character === text;
  const negated = /^\[[!^]/.test(text);
  const ranges = [...text.slice(negated ? 2 : 1, -1).matchAll(/(.)(?:-(.))?/gsu)];
  return (character) =>
    negated !== ranges.some(([, low = "", high = low]) => low <= character && character <= high);
}

/** Each part between two stars takes the first place that it fits: no later one could do better. */
function matches<Part extends { length: number }>(
  parts: Part[],
  length: number,
  find: (part: Part, from: number) => number,
): boolean {
  let end = 0;
  for (const [index, part] of parts.entries()) {
    const start = find(
      part,
      index === parts.length - 1 ? Math.max(end, length - part.length) : end,
    );
    if (start < 0 || (index === 0 && start > 0)) return false;
    end = start + part.length;
  }
  return true;
}
