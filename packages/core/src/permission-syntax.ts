import { Failure, invalidArgument } from "./errors.js";
import { formatPath, isRecord, own } from "./json.js";
import { nameFault } from "./names.js";
import type { Permissions } from "./permissions.js";

type Check = (value: unknown, path: string) => void;

const HOST =
  /^(\*|(\*\.)?[\p{L}\p{M}\p{N}_-]+(\.[\p{L}\p{M}\p{N}_-]+)*|\[[\da-f:.]+\])(:(\d{1,5}|\*))?$/iu;
const VARIABLE = /^[A-Za-z_]\w*$/;

const flag: Check = (value, path) => {
  if (typeof value !== "boolean") throw invalidArgument(path, "true or false", value);
};

function listOf(wanted: string, fits: (item: string) => boolean): Check {
  return (value, path) => {
    if (!Array.isArray(value)) throw invalidArgument(path, "a list", value);
    for (const [index, item] of value.entries()) {
      if (typeof item === "string" && !/\p{C}/u.test(item) && fits(item)) continue;
      throw invalidArgument(formatPath(path, [index]), wanted, item);
    }
  };
}

const hosts = listOf(
  'a host such as "api.x.com", "*.x.com" or "localhost:8080", with no scheme or path, or "*"',
  (host) =>
    HOST.test(host) && !host.startsWith("*:") && Number(/:(\d+)$/.exec(host)?.[1] ?? 0) < 2 ** 16,
);
const paths = listOf(
  'a folder or glob inside the workspace, with forward slashes, such as "data" or "src/**/*.ts"',
  (path) => /^[^/~!]/.test(path) && !/^\w:|\\|(^|\/)\.\.(\/|$)/.test(path),
);
const variables = listOf('a name such as "API_TOKEN"', (name) => VARIABLE.test(name));

const CHECKS: Record<keyof Permissions, Check> = {
  net: hosts,
  read: paths,
  write: paths,
  exec: listOf(
    'a program\'s name, with no folder, and any first arguments, such as "git log"; or "*"',
    (command) => /^(\*|[\w.+-]+( \S+)*)$/.test(command),
  ),
  env: variables,
  secrets: (value, path) => {
    if (!isRecord(value)) throw invalidArgument(path, "a record of names and their hosts", value);
    variables(Object.keys(value), path);
    for (const [name, list] of Object.entries(value)) hosts(list, formatPath(path, [name]));
  },
  llm: flag,
  tools: listOf("the name of a tool", (name) => !nameFault(name)),
  confirm: flag,
  readOnly: flag,
};

/** Checks the form of a tool's `permissions` or a host's `allow`; `root` says which it is. */
export function parsePermissions(value: unknown, root: string): Permissions {
  if (!isRecord(value)) throw invalidArgument(root, "an object", value);
  for (const [key, granted] of Object.entries(value)) {
    const check = own<Check>(CHECKS, key);
    if (!check) {
      const { message } = invalidArgument(
        `Each key of ${root}`,
        `one of ${Object.keys(CHECKS).join(", ")}`,
        key,
      );
      throw new Failure("invalid_argument", message, { argument: root });
    }
    if (granted !== undefined) check(granted, formatPath(root, [key]));
  }
  return value as Permissions;
}
