import type { Failure } from "#core";
import type { Grant } from "../grant.js";
import { denied, notPermitted } from "../operation.js";
import { coversHosts, destinationOf, namesHosts } from "../permissions/hosts.js";

/** The addresses that a request may connect to. */
export type Range = "any" | "public";

/** Throws unless `net` covers the URL's host. Only a host that everyone has named may be private. */
export function permittedRange(grant: Grant, url: URL): Range {
  const destination = destinationOf(url);
  const ceilings = [grant.permissions, ...(grant.allow ?? [])];
  if (ceilings.every(({ net }) => namesHosts(net, destination))) return "any";
  if (ceilings.every(({ net }) => coversHosts(net, destination))) return "public";
  if (ceilings.some(({ net }) => net?.includes("*") && !coversHosts(net, destination))) {
    throw notPublic(grant, url);
  }
  throw notPermitted(grant, "std::fetch", `connect to ${url.host}`, [url.host]);
}

export function notPublic(grant: Grant, { host }: URL): Failure {
  const where = grant.allow?.length ? "its permissions and in `allow`" : "its permissions";
  const reason =
    'That is not a public address, and "*" covers only those. ' +
    `To allow it, add \`net: ${JSON.stringify([host])}\` in ${where}.`;
  return denied(grant, "std::fetch", `connect to ${host}`, reason);
}
