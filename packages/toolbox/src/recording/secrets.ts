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
import { inData, type Pair, swapped } from "./swap.js";

/** A shorter value is ordinary text too often. */
const SHORTEST = 6;
const PATIENCE_MS = 5000;
const MARK = /toolkiln-hidden-(\w+)-([\da-f]{12})[\da-f]{4}/g;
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
    return swapped(record, long);
  }

  /** Throws unless each secret that was hidden has the same value here. */
  async reveal<T extends object>(record: T, seed: string): Promise<T> {
    const marks = new Map<string, string>();
    inData(record, (text) => {
      for (const [mark, name = "", proof] of text.matchAll(MARK))
        if (proof === signed(seed, name).slice(0, 12)) marks.set(mark, name);
      return text;
    });
    const pairs: Pair[] = [];
    for (const [mark, name] of marks) {
      this.names.add(name);
      const [value] = (await this.spellings(name, seed)).find(([, one]) => one === mark) ?? [];
      if (value === undefined)
        throw badArgument(
          "secrets",
          `The run needs the secret ${name}, with the value that it had then.`,
        );
      pairs.push([mark, value]);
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
    const texts = value ? SPELLINGS.map((spell) => spell(value)) : [];
    return texts.map((text) => [text, markOf(name, text, seed)]);
  }
}

export interface Declaring {
  permissions: Permissions;
  reach?: Reach;
}

/** A tool's own permissions, and those of all that it can call. */
export function permissionsIn({ permissions, reach = {} }: Declaring): Permissions[] {
  return [permissions, ...Object.values(reach).map((reached) => reached.permissions)];
}

export function secretsOf(tool: Declaring): string[] {
  return permissionsIn(tool).flatMap(({ secrets = {} }) => Object.keys(secrets));
}

/** It ends in enough of a check to notice another value, and too little to find the value by. */
function markOf(name: string, text: string, seed: string): string {
  return `toolkiln-hidden-${name}-${signed(seed, name).slice(0, 12)}${signed(seed, text).slice(0, 4)}`;
}

function signed(seed: string, text: string): string {
  return createHmac("sha256", seed).update(`hidden ${text}`).digest("hex");
}
