import { type Hop, parseUrl } from "./request.js";

export const MOST_REDIRECTS = 20;

/** Any header can be a credential, so only those known to be harmless go on to another origin. */
const HARMLESS =
  /^(accept|accept-language|cache-control|content-(type|language|encoding)|range|user-agent)$/;

export function isRedirect(status: number): boolean {
  return [301, 302, 303, 307, 308].includes(status);
}

/** The request that a redirect asks for. Methods and bodies change as the Fetch standard says. */
export function nextHop(hop: Hop, status: number, location: string): Hop {
  // A header is read as Latin-1, but servers write addresses in UTF-8.
  const url = parseUrl(Buffer.from(location, "latin1").toString(), hop.url);
  const strayed = hop.strayed || url.origin !== hop.url.origin;
  const headers = hop.headers.filter(([name]) => !strayed || HARMLESS.test(name));
  const becomesGet = status === 303 ? hop.method !== "HEAD" : status < 303 && hop.method === "POST";
  if (!becomesGet) return { ...hop, url, headers, strayed };
  const bodiless = headers.filter(([name]) => !name.startsWith("content-"));
  return { url, method: "GET", headers: bodiless, body: null, strayed };
}
