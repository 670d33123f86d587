import { addedPermissions, isReadOnly } from "#capabilities";
import { attempt, type CallSchemas, type Manifest, own, type Reach, type Reached } from "#core";
import type { ScannedTool } from "#store";
import { findExternal } from "../host/externals.js";
import type { Host } from "../host/host.js";

/** A tool that others can call: how to call it, and what it may do. */
export interface Callee {
  schemas?: CallSchemas;
  reached: Reached;
}

/** What an earlier build knew of the tools that it calls. */
export type KnownCallees = Pick<Manifest, "calls" | "reach">;

export async function describeCallee(host: Host, name: string): Promise<Callee> {
  const external = await findExternal(host, name);
  if (external) {
    const permissions = external.readOnly ? { readOnly: true } : {};
    return { schemas: schemasIn(external), reached: { permissions, external: true } };
  }
  const { meta } = await host.store.tools.load(name);
  return { schemas: schemasIn(meta), reached: { permissions: meta.permissions } };
}

/** The schemas of those of the named tools that exist. */
export async function schemasOf(
  host: Host,
  names: string[],
  known?: KnownCallees,
): Promise<Record<string, CallSchemas>> {
  const found: Record<string, CallSchemas> = {};
  for (const name of names) {
    const schemas = (await findCallee(host, name, known))?.schemas;
    if (schemas) found[name] = schemas;
  }
  return found;
}

/** Every tool that `name` can get to by calling `tools`, and what each of them may do today. */
export async function reachOf(
  host: Host,
  name: string,
  tools: string[] = [],
  known?: KnownCallees,
): Promise<Reach> {
  const reach: Reach = {};
  // A Set's iterator also visits what is added while it runs.
  const queue = new Set(tools);
  for (const next of queue) {
    const callee = next === name ? undefined : await findCallee(host, next, known);
    if (!callee) continue;
    reach[next] = callee.reached;
    for (const further of callee.reached.permissions.tools ?? []) queue.add(further);
  }
  return reach;
}

/** Whether the tools that a saved tool calls can still do no more than was approved with it. */
export async function reachHolds(host: Host, { name, meta }: ScannedTool): Promise<boolean> {
  const today = await reachOf(host, name, meta.permissions.tools);
  return Object.entries(today).every(([callee, now]) => !hasGrown(now, own(meta.reach, callee)));
}

export function hasGrown(now: Reached, approved: Reached | undefined): boolean {
  if (!approved || now.external !== approved.external) return true;
  if (now.external) return approved.permissions.readOnly === true && !now.permissions.readOnly;
  return Object.keys(addedPermissions(now.permissions, approved.permissions)).length > 0;
}

export function changesNothing({ permissions, external }: Reached): boolean {
  return external ? permissions.readOnly === true : isReadOnly(permissions);
}

/** An external tool exists only in its host, so elsewhere its saved description stands for it. */
async function findCallee(
  host: Host,
  name: string,
  known?: KnownCallees,
): Promise<Callee | undefined> {
  const found = await attempt(() => describeCallee(host, name));
  if (found.ok) return found.value;
  const reached = own(known?.reach, name);
  return reached?.external ? { schemas: own(known?.calls, name), reached } : undefined;
}

function schemasIn({ requestSchema, resultSchema }: CallSchemas): CallSchemas {
  return { requestSchema, ...(resultSchema && { resultSchema }) };
}
