import { Failure } from "#core";

/** Matches any number of names, even none. */
export const ANY_DEPTH = "**";

const MOST_CHARACTERS = 16_384;
const CHOICE = /\{([^{},]*,[^{}]*)\}/;

/**
 * The entries of a `read` or `write` permission, as patterns of one segment for each name. An entry
 * that ends in a plain name or a slash may be a folder, and so covers what is inside it.
 */
export function parseEntries(entries: readonly string[]): string[][] {
  return expandChoices(entries).map((entry) => {
    const segments = entry.split("/").filter((segment) => segment !== "" && segment !== ".");
    const folder = entry.endsWith("/") || !/[*?]/.test(segments.at(-1) ?? "");
    return folder ? [...segments, ANY_DEPTH] : segments;
  });
}

/** Spells out each `{a,b}`. */
function expandChoices(entries: readonly string[]): string[] {
  const done: string[] = [];
  const pending: string[] = [];
  let characters = 0;
  const add = (entry: string): void => {
    characters += entry.length + 1;
    if (characters > MOST_CHARACTERS) throw tooMany();
    pending.push(entry);
  };

  entries.forEach(add);
  for (let entry = pending.pop(); entry !== undefined; entry = pending.pop()) {
    const [choice, options] = CHOICE.exec(entry) ?? [];
    if (choice && options) {
      characters -= entry.length + 1;
      for (const option of options.split(",")) add(entry.replace(choice, () => option));
    } else if (entry !== "") {
      done.push(entry);
    }
  }
  return done;
}

function tooMany(): Failure {
  const message =
    `A read or write permission may have ${MOST_CHARACTERS} characters, with each {a,b} spelt ` +
    "out, and this one has more. Name fewer, wider folders or globs.";
  return new Failure("too_large", message, { what: "permissions", limit: MOST_CHARACTERS });
}
