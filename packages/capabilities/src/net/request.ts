import { excerpt, Failure, type FetchRequest, formatBytes, invalidArgument, MAX } from "#core";
import { asList, asRecord, asText, optional } from "../operation.js";

export type Header = [name: string, value: string];

/** One request of a `fetch`: the first, or one that a redirect led to. It holds no secret's value. */
export interface Hop {
  url: URL;
  method: string;
  /** Names are in lower case. */
  headers: Header[];
  body: Buffer | null;
  /** A redirect has left the origin that the tool addressed. */
  strayed: boolean;
}

/** A body crosses to or from the tool as base64, which must fit in one payload. */
export const LARGEST_BODY = (MAX.payloadBytes / 4) * 3;

const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const LONGEST_HEAD = 65_536;

/**
 * Headers that are the connection's business, and dropped as a browser drops them. `host` could
 * reach another site at the same address; an encoding that we cannot undo could hide an echo.
 */
const RESERVED =
  /^(host|accept-encoding|connection|content-length|expect|keep-alive|te|trailer|transfer-encoding|upgrade|proxy-.*)$/;

export function parseRequest(given: unknown): { first: Hop; redirect: FetchRequest["redirect"] } {
  const args = asRecord("The request", given);
  const address = asText("url", args.url);
  const headers = asList("headers", args.headers, asHeader).filter(
    ([name]) => !RESERVED.test(name),
  );
  checkHeadSize([address, ...headers.flat()]);
  const method = asMethod(args.method);
  const body = optional("body", args.body, asBody) ?? null;
  const { redirect } = args;
  if (redirect !== "follow" && redirect !== "manual" && redirect !== "error") {
    throw invalidArgument("redirect", '"follow", "manual" or "error"', redirect);
  }
  return { first: { url: parseUrl(address), method, headers, body, strayed: false }, redirect };
}

/** Throws a plain error, as a bad address may be a server's fault and not the tool's. */
export function parseUrl(address: string, base?: URL): URL {
  const url = URL.parse(address, base?.href);
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw new TypeError(`fetch needs a whole http or https address, not ${excerpt(address)}.`);
  }
  if (url.username || url.password) {
    throw new TypeError("An address cannot hold a user or password. Use an Authorization header.");
  }
  url.hash = "";
  return url;
}

function asHeader(label: string, given: unknown): Header {
  const [name = "", value = ""] = asList(label, given, asText);
  if (!TOKEN.test(name)) throw invalidArgument("A header's name", "an HTTP token", name);
  if (/[^\t\x20-\x7e\x80-\xff]/.test(value)) {
    throw invalidArgument(`The header ${name}`, "one line of Latin-1 text", value);
  }
  return [name.toLowerCase(), value];
}

/** In upper case, so that a handler sees the very method that is sent. */
function asMethod(given: unknown): string {
  const method = asText("method", given);
  if (TOKEN.test(method) && !/^(CONNECT|TRACE|TRACK)$/i.test(method)) return method.toUpperCase();
  throw invalidArgument("method", "an HTTP method other than CONNECT, TRACE and TRACK", method);
}

function asBody(label: string, given: unknown): Buffer {
  const text = asText(label, given);
  if (Buffer.byteLength(text, "base64") > LARGEST_BODY) {
    throw tooLarge("The request's body", LARGEST_BODY, "Send it in parts");
  }
  return Buffer.from(text, "base64");
}

function checkHeadSize(parts: string[]): void {
  if (parts.reduce((sum, part) => sum + part.length, 0) <= LONGEST_HEAD) return;
  throw tooLarge("The request's address with its headers", LONGEST_HEAD, "Use the body for data");
}

export function tooLarge(what: string, limit: number, advice: string): Failure {
  const message = `${what} is over the limit of ${formatBytes(limit)}. ${advice}.`;
  return new Failure("too_large", message, { what: "fetch", limit });
}
