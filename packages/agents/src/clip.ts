/** The start of a text. It never ends in half of a character, which providers refuse. */
export function head(text: string, length: number): string {
  return text.slice(0, length).replace(/\p{Surrogate}$/u, "");
}

/** A text of `length` at most, with an ellipsis if it was longer. */
export function clip(text: string, length: number): string {
  return text.length > length ? `${head(text, length - 1)}…` : text;
}
