import { own, type Permissions } from "#core";
import { pathWithin } from "../files/within.js";
import { coversCommand } from "./commands.js";
import { coversHosts, parseHosts } from "./hosts.js";
import { needsConfirmation, readableVariables, writesOrExecs } from "./traits.js";

type Covers = (ceiling: string[], entry: string) => boolean;

const coversName: Covers = (ceiling, entry) => ceiling.includes(entry);
const coversHost: Covers = (ceiling, entry) =>
  ceiling.includes(entry) || coversHosts(ceiling, parseHosts(entry));

const LISTS = {
  net: coversHost,
  read: (ceiling, entry) => ceiling.some((outer) => pathWithin(entry, outer, "read")),
  write: (ceiling, entry) => ceiling.some((outer) => pathWithin(entry, outer, "write")),
  exec: (ceiling, entry) => ceiling.some((outer) => coversCommand(outer, entry.split(" "))),
  env: coversName,
  tools: coversName,
} satisfies Partial<Record<keyof Permissions, Covers>>;

/**
 * The part of `asked` that `ceiling` does not cover, or `{}`. It has `confirm: false` if the ceiling
 * says `confirm`, and `asked` could write or run a program without it.
 */
export function permissionsBeyond(asked: Permissions, ceiling: Permissions): Permissions {
  const beyond: Permissions = {};
  for (const key of Object.keys(LISTS) as (keyof typeof LISTS)[]) {
    const entries = asked[key]?.filter((entry) => !LISTS[key](ceiling[key] ?? [], entry));
    if (entries?.length) beyond[key] = entries;
  }
  const secrets = secretsBeyond(asked, ceiling);
  if (secrets.length > 0) beyond.secrets = Object.fromEntries(secrets);
  if (asked.llm && !ceiling.llm) beyond.llm = true;
  if (ceiling.confirm && writesOrExecs(asked) && !needsConfirmation(asked)) beyond.confirm = false;
  return beyond;
}

/**
 * What a new version gains, or `{}`: wider permissions, and also `confirm: false` if it stops asking,
 * and `readOnly: true` if it newly makes that claim.
 */
export function addedPermissions(next: Permissions, previous: Permissions): Permissions {
  const added = permissionsBeyond(inEffect(next), inEffect(previous));
  if (next.readOnly && !previous.readOnly && writesOrExecs(next)) added.readOnly = true;
  return added;
}

function inEffect(permissions: Permissions): Permissions {
  const confirm = needsConfirmation(permissions);
  return { ...permissions, confirm, env: readableVariables(permissions) };
}

function secretsBeyond(asked: Permissions, ceiling: Permissions): [string, string[]][] {
  return Object.entries(asked.secrets ?? {}).flatMap(([name, hosts]) => {
    const allowed = own(ceiling.secrets, name);
    const beyond = hosts.filter((host) => !coversHost(allowed ?? [], host));
    return allowed && beyond.length === 0 ? [] : [[name, beyond]];
  });
}
