import pLimit from "p-limit";
import { type EffectCall, type FetchReply, untilAborted } from "#core";
import { type Operation, perRun, type Scope } from "../operation.js";
import { coversHosts, destinationOf } from "../permissions/hosts.js";
import { describeBody } from "../preview-text.js";
import { vaultOf } from "../secrets/vault.js";
import { permittedRange } from "./ceiling.js";
import { withSecrets } from "./credentials.js";
import { exchange, type HopReply } from "./exchange.js";
import { MOST_REDIRECTS, nextHop } from "./redirects.js";
import { type Hop, parseRequest } from "./request.js";

const REQUESTS_AT_ONCE = 16;
const throttleOf = perRun(() => pLimit(REQUESTS_AT_ONCE));

/** Redirects are followed here, so that each hop is judged as if the tool had asked for it. */
async function fetchFor(call: EffectCall, scope: Scope): Promise<FetchReply> {
  const { first, redirect } = parseRequest(call.args);
  let hop = first;
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const done = call.steps?.done[redirects] as [status: number, location: string] | undefined;
    if (done) {
      hop = nextHop(hop, ...done);
      continue;
    }
    const { location, body, ...head } = await send(hop, redirect === "manual", call, scope);
    if (location === undefined || redirect === "manual") {
      return {
        ...head,
        url: hop.url.href,
        body: body.toString("base64"),
        redirected: hop !== first,
      };
    }
    if (redirect === "error") {
      throw new TypeError(`${hop.url.host} answered with a redirect, and \`redirect\` is "error".`);
    }
    hop = nextHop(hop, head.status, location);
    await call.steps?.add([head.status, location]);
  }
  throw new TypeError(`${first.url.host} redirected more than ${MOST_REDIRECTS} times.`);
}

async function send(hop: Hop, manual: boolean, call: EffectCall, scope: Scope): Promise<HopReply> {
  const { url, method, body } = hop;
  const range = permittedRange(scope.grant, url);
  await vaultOf(scope).reissue(call.signal);
  const wire = withSecrets(hop, scope);
  const message = `${scope.grant.tool} wants to ${method} ${url.href}`;
  const shown = body?.length && (await scope.preview(call, (mask) => describeBody(body, mask)));
  const data = { url: url.href, host: url.host, method, ...(shown && { body: shown }) };
  await scope.authorize(call, "std::fetch", data, message);
  if (scope.grant.standIn) return scope.grant.standIn.fetch(hop);

  await vaultOf(scope).watchFor((hosts) => coversHosts(hosts, destinationOf(url)), call.signal);
  const cleared = { hop, wire, range, manual };
  const reply = throttleOf(scope)(async () => {
    if (method !== "GET" && method !== "HEAD") await call.beforeChange?.();
    return exchange(cleared, call, scope);
  });
  return untilAborted(reply, call.signal);
}

/** The host side of the global `fetch`. */
export const FETCH_OPERATIONS: Record<string, Operation> = { fetch: fetchFor };
