import { isUtf8 } from "node:buffer";
import { formatBytes, isFailure, plural, untilAborted } from "#core";
import { perRun, type Scope } from "./operation.js";
import { Echoes } from "./secrets/echoes.js";
import { lookUp } from "./secrets/lookup.js";

/** The most of a body or a file that is looked at. */
export const LARGEST_PREVIEWED = 1_048_576;

/** Makes text fit to show: its CRLF line ends become LF, and declared secrets are hidden. */
export type Mask = (text: string) => string;

/** Not the vault's placeholders, which are random: the same state must give the same text. */
const maskOf = perRun(async ({ grant }): Promise<Mask> => {
  const echoes = new Echoes();
  const withLf = (text: string): string => text.replaceAll("\r\n", "\n");
  for (const name of Object.keys(grant.permissions.secrets ?? {})) {
    const value = await lookUp(grant, "secrets", name).catch(() => undefined);
    if (value) echoes.add(withLf(value), `[secret ${name}]`);
  }
  return (text) => echoes.hide(withLf(text));
});

/**
 * What `describe` says is at stake in an effect, if anyone could read it. Its faults stay here, as
 * they could tell the tool about a file that it may not read.
 */
export async function preview(
  scope: Scope,
  signal: AbortSignal,
  describe: (mask: Mask) => string | Promise<string>,
): Promise<string | undefined> {
  const { standIn, unattended, durable } = scope.grant;
  if (standIn || (unattended && !durable)) return undefined;
  const mask = await untilAborted(maskOf(scope), signal);
  try {
    return await describe(mask);
  } catch (thrown) {
    return `[Cannot be shown: ${isFailure(thrown, "too_large") ? "it holds a secret too often" : "it could not be read"}]`;
  }
}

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
