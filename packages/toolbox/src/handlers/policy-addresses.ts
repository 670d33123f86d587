import { unescape as decode } from "node:querystring";
import { domainToASCII, domainToUnicode } from "node:url";
import type { Syntax } from "./policy-fields.js";

/** A star before the path can stand for part of it, so nothing is known of the text that follows. */
const EARLY_STAR = /^(h?t?t?p?s?:?\/?|https?:\/\/[a-z\d_.:[\]-]*)\*/;
const URL_PARTS = /^([a-z*]+:\/\/)([^/?]+)(.*)$/is;

export const HOST: Syntax = {
  wanted:
    'a host such as "api.x.com", "*.x.com", "localhost:8080" or "[::1]:*", with no scheme or path',
  normalize: normalizeHost,
  same(host, { url }, pattern) {
    const { name, port } = splitHost(host);
    // A URL leaves out its usual port, so `*:*` picks out the other ports.
    if (port || !splitHost(pattern).port || pattern === "*:*") return [name + port];
    return [name + usualPort(String(url))];
  },
  alike: (host) => [splitHost(host).name],
};

export const ADDRESS: Syntax = {
  wanted: 'a whole address such as "https://api.x.com/v1/*", with no user or #fragment',
  normalize(pattern) {
    if (pattern.includes("#")) return undefined;
    return normalizeUrl(pattern) ?? (EARLY_STAR.test(pattern) ? pattern : undefined);
  },
  same: (url) => [normalizeUrl(url) ?? url],
  alike(url) {
    const [, scheme, host = "", rest = ""] = URL_PARTS.exec(normalizeUrl(url) ?? url) ?? [];
    const { name } = splitHost(host);
    const paths = [rest, rest.replace(/\?.*/s, "")].map((path) => decode(path));
    return [host, name, domainToUnicode(name)].flatMap((at) =>
      paths.map((path) => scheme + at + path),
    );
  },
  // What comes before the first slash of the path may be a host.
  loosen: (pattern) => decode(pattern.replace(/^(.*?:\/\/)?[^/]*/, (host) => host.toLowerCase())),
};

/** As a URL spells it, with any stars kept. */
function normalizeHost(pattern: string): string | undefined {
  const { name, port } = splitHost(pattern.toLowerCase());
  if (/[/\\?#@]/.test(name) || Number(port.slice(1)) >= 2 ** 16) return undefined;
  const partial = pattern.includes("*") && /^[\w.*:[\]-]+$/.test(name);
  const ascii = domainToASCII(name) || (partial ? name : "");
  // A label is encoded whole, so a star cannot stand for part of an international one.
  const broken = /xn--[^.]*\*/.test(ascii) && !partial;
  return ascii && !broken ? ascii + port : undefined;
}

function normalizeUrl(pattern: string): string | undefined {
  const [, scheme = "", authority = "", rest = ""] = URL_PARTS.exec(pattern) ?? [];
  const host = normalizeHost(authority);
  if (!host || !/^https?:|\*/i.test(scheme)) return undefined;
  const { name, port } = splitHost(host);
  const root = "http://host";
  const path = !rest && host.endsWith("*") ? "" : new URL(root + rest).href.slice(root.length);
  return scheme.toLowerCase() + name + (port === usualPort(scheme) ? "" : port) + path;
}

/** The name loses its trailing dot, and the port keeps its colon. */
function splitHost(host: string): { name: string; port: string } {
  const port = /:[\d*]+$/.exec(host)?.[0] ?? "";
  return { name: host.slice(0, host.length - port.length).replace(/(?<!\*)\.$/, ""), port };
}

function usualPort(url: string): string {
  return /^http:/i.test(url) ? ":80" : ":443";
}
