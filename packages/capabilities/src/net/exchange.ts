import { fetch, type Response } from "undici";
import { type EffectCall, Failure, isRecord, messageOf, rootCause, throwIfAborted } from "#core";
import type { Scope } from "../operation.js";
import { vaultOf } from "../secrets/vault.js";
import { notPublic, type Range } from "./ceiling.js";
import { NoPublicAddress, poolFor } from "./connections.js";
import type { Wire } from "./credentials.js";
import { isRedirect } from "./redirects.js";
import { type Header, type Hop, LARGEST_BODY, tooLarge } from "./request.js";

/** A hop that has passed every check. */
export interface Cleared {
  hop: Hop;
  wire: Wire;
  range: Range;
  /** A redirect's body is wanted too. */
  manual: boolean;
}

/** What a server answered, with every echo of a secret hidden. */
export interface HopReply {
  status: number;
  statusText: string;
  headers: Header[];
  body: Buffer;
  /** Where it redirects to, if it does. */
  location?: string;
}

/** Sends one request. Secrets' values go no further than this: replies and errors leave without them. */
export async function exchange(
  cleared: Cleared,
  call: EffectCall,
  scope: Scope,
): Promise<HopReply> {
  throwIfAborted(call.signal);
  const { hop, wire, range, manual } = cleared;
  const { echoes } = vaultOf(scope);
  try {
    const response = await fetch(wire.url, {
      method: hop.method,
      headers: wire.headers,
      body: wire.body,
      redirect: "manual",
      dispatcher: poolFor(hop.url, range, scope),
      signal: call.signal,
    });
    const { status } = response;
    const location = isRedirect(status) ? response.headers.get("location") : null;
    const body = await (location === null || manual
      ? readBody(response, hop, call)
      : skipBody(response));
    return {
      status,
      statusText: echoes.hide(response.statusText),
      headers: [...response.headers].map(([name, value]) => [
        echoes.hide(name),
        echoes.hide(value),
      ]),
      body: echoes.hideInBytes(body),
      location: location === null ? undefined : echoes.hide(location),
    };
  } catch (thrown) {
    throwIfAborted(call.signal);
    if (thrown instanceof Failure) throw thrown;
    const cause = rootCause(thrown);
    if (cause instanceof NoPublicAddress) throw notPublic(scope.grant, hop.url);
    const message = `fetch failed for ${hop.url.host}: ${echoes.hide(messageOf(cause)).trim()}`;
    throw Object.assign(new TypeError(message), { code: isRecord(cause) ? cause.code : undefined });
  }
}

/** Counts bytes as they are decompressed, so a small reply cannot unpack into a huge one. */
async function readBody({ body }: Response, { url }: Hop, call: EffectCall): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > LARGEST_BODY) {
      throw tooLarge(`The reply from ${url.host}`, LARGEST_BODY, "Ask for less at a time");
    }
    await call.reserve(chunk.length);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function skipBody({ body }: Response): Promise<Buffer> {
  await body?.cancel();
  return Buffer.alloc(0);
}
