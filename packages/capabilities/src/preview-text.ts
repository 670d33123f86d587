import { isUtf8 } from "node:buffer";
import { formatBytes, plural } from "#core";

/** The most of a body or a file that is looked at. */
export const LARGEST_PREVIEWED = 1_048_576;

/** Makes text fit to show: its CRLF line ends become LF, and declared secrets are hidden. */
export type Mask = (text: string) => string;

export function isText(bytes: Buffer): boolean {
  return isUtf8(bytes) && !bytes.includes(0);
}

export function describeBody(body: Buffer, mask: Mask): string {
  const size = formatBytes(body.length);
  if (!isText(body)) return `[${size} of binary data]`;
  const text = mask(body.toString("utf8", 0, LARGEST_PREVIEWED));
  const start = startOf(text);
  return start === text ? text : `${start}\n[Cut: ${size} in all]`;
}

/** Text that a person can read at one go, with a last line that says so if it was cut. */
export function cutShort(text: string, lines?: number): string {
  const start = startOf(text, { lines });
  if (start === text) return text;
  return `${start}\n[Cut: ${plural(text.length - start.length, "more character")}]`;
}

/** It never ends in half a character. */
export function startOf(text: string, { characters = 4000, lines = 80 } = {}): string {
  const start = text.slice(0, characters).replace(/[\ud800-\udbff]$/, "");
  return start.split("\n", lines).join("\n");
}
