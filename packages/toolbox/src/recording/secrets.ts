import { lookUp } from "#capabilities";
import { attempt, type Options, type Permissions, type Reach } from "#core";

/** A shorter value is ordinary text too often. */
const SHORTEST = 6;
const MARK = /toolkiln-hidden-(\w+)-value/g;

/**
 * Keeps secrets' values out of records. A tool holds only placeholders, but a value can still come
 * its way: in a file, say, or in its request. A mark takes its place, until the run is resumed.
 */
export class HiddenSecrets {
  private constructor(private readonly values: Map<string, string>) {}

  /** The secrets that a tool, and those that it can call, have declared. */
  static async of(
    options: Options,
    permissions: Permissions,
    reach: Reach = {},
  ): Promise<HiddenSecrets> {
    const all = [permissions, ...Object.values(reach).map((reached) => reached.permissions)];
    const values = new Map<string, string>();
    for (const name of new Set(all.flatMap(({ secrets = {} }) => Object.keys(secrets)))) {
      const found = await attempt(() => lookUp(options, "secrets", name));
      if (found.ok && found.value) values.set(name, found.value.trim());
    }
    return new HiddenSecrets(new Map([...values].sort(([, a], [, b]) => b.length - a.length)));
  }

  has(name: string): boolean {
    return this.values.has(name);
  }

  /** Only the fields that hold a tool's data are looked into. */
  hide<T extends object>(record: T): T {
    const hidden = [...this.values].filter(([, value]) => value.length >= SHORTEST);
    return hidden.length === 0
      ? record
      : inData(record, (text) =>
          hidden.reduce(
            (rest, [name, value]) => rest.replaceAll(value, `toolkiln-hidden-${name}-value`),
            text,
          ),
        );
  }

  reveal<T extends object>(record: T): T {
    return inData(record, (text) =>
      text.replace(MARK, (mark, name) => this.values.get(name) ?? mark),
    );
  }
}

/** The secrets whose marks are in a record. */
export function hiddenIn(record: unknown): string[] {
  return [...JSON.stringify(record).matchAll(MARK)].map(([, name = ""]) => name);
}

const DATA = /^(args|reply|request|result|logs|message|details|data|target)$/;

function inData<T>(value: T, change: (text: string) => string, inside = false): T {
  if (typeof value === "string") return inside ? (change(value) as T) : value;
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => inData(item, change, inside)) as T;
  const fields = Object.entries(value).map(([key, field]) => [
    inside ? change(key) : key,
    inData(field, change, inside || DATA.test(key)),
  ]);
  return Object.fromEntries(fields);
}
