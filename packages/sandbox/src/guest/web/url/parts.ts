import { bridge } from "../runtime.js";

/** The parts that can be set without parsing the whole URL again. */
export const PARTS = [
  "protocol",
  "username",
  "password",
  "host",
  "hostname",
  "port",
  "pathname",
  "search",
  "hash",
] as const;

export type Part = (typeof PARTS)[number];
export type UrlParts = Record<Part | "href" | "origin", string>;

export function tryParseUrl(input: unknown, base?: unknown): UrlParts | null {
  const args = base === undefined ? [`${input}`] : [`${input}`, `${base}`];
  return JSON.parse(bridge.compute("parseUrl", ...args));
}

export function parseUrl(input: unknown, base?: unknown): UrlParts {
  const parts = tryParseUrl(input, base);
  if (parts) return parts;
  const against = base === undefined ? "" : ` with the base ${quote(base)}`;
  const error = new TypeError(`Invalid URL: ${quote(input)}${against}`);
  throw Object.assign(error, { code: "ERR_INVALID_URL" });
}

export function withPart({ href }: UrlParts, part: Part, value: unknown): UrlParts {
  return JSON.parse(bridge.compute("changeUrl", href, part, `${value}`));
}

function quote(url: unknown): string {
  return JSON.stringify(`${url}`.slice(0, 200));
}
