import { createHmac } from "node:crypto";
import { lookUp } from "#capabilities";
import {
  attempt,
  badArgument,
  type Options,
  type Permissions,
  type Reach,
  untilAborted,
  withAnySignal,
} from "#core";

/** A shorter value is ordinary text too often. */
const SHORTEST = 6;
const PATIENCE_MS = 5000;
const MARK = /toolkiln-hidden-(\w+)-[\da-f]{12}/g;
/** As it is, in an address, and in JSON text. */
const SPELLINGS: ((value: string) => string)[] = [
  (value) => value,
  (value) => encodeURIComponent(Buffer.from(value).toString()),
  (value) => JSON.stringify(value).slice(1, -1),
];

/**
 * Keeps secrets' values out of the records of a run and of those that it calls. A tool holds only
 * placeholders, but a value can still come its way: in a file, say, or in its request. A mark takes
 * its place. Marks are made from the run's seed, so no other text is ever taken for one.
 */
export class HiddenSecrets {
  private readonly names = new Set<string>();
  private readonly values = new Map<string, Promise<string | undefined>>();

  constructor(private readonly options: Options) {}

  /** Adds those of a tool, and of all that it can call. None is looked up until something is hidden. */
  declare(tool: Declaring): void {
    for (const name of secretsOf(tool)) this.names.add(name);
  }

  async hide<T extends object>(record: T, seed: string): Promise<T> {
    const pairs = await Promise.all([...this.names].map((name) => this.spellings(name, seed)));
    const long = pairs.flat().filter(([value]) => value.length >= SHORTEST);
    return swapped(
      record,
      long.sort(([a], [b]) => b.length - a.length),
    );
  }

  /** Throws if a secret that was hidden is not set here. */
  async reveal<T extends object>(record: T, seed: string): Promise<T> {
    const marked = new Set<string>();
    inData(record, (text) => {
      for (const [mark, name = ""] of text.matchAll(MARK))
        if (SPELLINGS.some((_, way) => mark === markOf(name, way, seed))) marked.add(name);
      return text;
    });
    const pairs: Pair[] = [];
    for (const name of marked) {
      this.names.add(name);
      const spellings = await this.spellings(name, seed);
      if (spellings.length === 0)
        throw badArgument("secrets", `The run needs the secret ${name}, which is not set here.`);
      pairs.push(...spellings.map(([value, mark]): Pair => [mark, value]));
    }
    return swapped(record, pairs);
  }

  /** One whose lookup throws or hangs is passed over, as no tool can get it either. */
  valueOf(name: string): Promise<string | undefined> {
    const ask = (signal: AbortSignal): Promise<string | undefined> =>
      untilAborted(lookUp(this.options, "secrets", name), signal);
    const value =
      this.values.get(name) ??
      attempt(() => withAnySignal([], ask, PATIENCE_MS)).then((found) =>
        found.ok ? found.value?.trim() : undefined,
      );
    this.values.set(name, value);
    return value;
  }

  private async spellings(name: string, seed: string): Promise<Pair[]> {
    const value = await this.valueOf(name);
    return value ? SPELLINGS.map((spell, way) => [spell(value), markOf(name, way, seed)]) : [];
  }
}

export interface Declaring {
  permissions: Permissions;
  reach?: Reach;
}

type Pair = [from: string, to: string];

/** A tool's own permissions, and those of all that it can call. */
export function permissionsIn({ permissions, reach = {} }: Declaring): Permissions[] {
  return [permissions, ...Object.values(reach).map((reached) => reached.permissions)];
}

export function secretsOf(tool: Declaring): string[] {
  return permissionsIn(tool).flatMap(({ secrets = {} }) => Object.keys(secrets));
}

function markOf(name: string, way: number, seed: string): string {
  const proof = createHmac("sha256", seed).update(`${way} ${name}`).digest("hex");
  return `toolkiln-hidden-${name}-${proof.slice(0, 12)}`;
}

function swapped<T>(record: T, pairs: Pair[]): T {
  if (pairs.length === 0) return record;
  const asBytes = pairs.map(
    (pair) => pair.map((text) => Buffer.from(text).toString("latin1")) as Pair,
  );
  return inData(record, (text, isBytes) =>
    (isBytes ? asBytes : pairs).reduce((rest, [from, to]) => rest.replaceAll(from, () => to), text),
  );
}

const DATA = /^(args|reply|steps|request|result|value|logs|message|details|data|target)$/;

/** Changes each text in the fields that hold a tool's data. Base64 is also changed as bytes, in Latin-1. */
function inData<T>(value: T, change: (text: string, isBytes?: true) => string, inside = false): T {
  if (typeof value === "string") {
    if (!inside) return value;
    const bytes = Buffer.from(value, "base64");
    const isBytes = bytes.toString("base64") === value;
    return change(isBytes ? btoa(change(bytes.toString("latin1"), true)) : value) as T;
  }
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => inData(item, change, inside)) as T;
  const fields = Object.entries(value).map(([key, field]) => [
    inside ? change(key) : key,
    inData(field, change, inside || DATA.test(key)),
  ]);
  return Object.fromEntries(fields);
}
