import { LRUCache } from "lru-cache";
import { MAX } from "#core";
import { BUNDLE_FILE } from "../protocol/boundary.js";
import type { Probes } from "./probes.js";

type Bundle = { key: string; code: string };
type Probed = Probes & { bundle: Bundle };

const PLACE = new RegExp(`(?<=${BUNDLE_FILE}:)(\\d+):(\\d+)`, "g");

const cache = new LRUCache<string, Probed>({
  max: 100,
  maxSize: 2 * MAX.bundleBytes,
  sizeCalculation: ({ bundle }) => bundle.code.length,
});

/** Which lines of impl.ts some runs of a bundle have reached. */
export class Coverage {
  /** What is run in the bundle's place: the same code, with a probe before each statement. */
  readonly bundle: Bundle;
  private readonly reached = new Set<number>();

  private constructor(private readonly probed: Probed) {
    this.bundle = probed.bundle;
  }

  /** Gives nothing for a bundle in which impl.ts cannot be found, such as one made by hand. */
  static async of({ key, code }: Bundle): Promise<Coverage | undefined> {
    const probed = cache.get(key) ?? (await probe(key, code));
    cache.set(key, probed);
    return probed && new Coverage(probed);
  }

  add(probes: string): void {
    for (const probe of probes.match(/\d+/g) ?? []) this.reached.add(Number(probe));
  }

  /** The lines that hold code which no run has reached, in order. */
  untested(): number[] {
    const missed = this.probed.lines.filter((_, probe) => !this.reached.has(probe));
    return [...new Set(missed.flatMap((lines) => [...lines]))].sort((a, b) => a - b);
  }

  /** A stack trace with the columns that it would have had with no probes. */
  unprobed(stack: string): string {
    return stack.replace(PLACE, (_, line: string, shifted: string) => {
      let column = Number(shifted);
      for (const inserted of this.probed.insertions) {
        if (inserted.line === Number(line) && inserted.column < column)
          column = Math.max(column - inserted.text.length, inserted.column);
      }
      return `${line}:${column}`;
    });
  }
}

async function probe(key: string, code: string): Promise<Probed | undefined> {
  const { findProbes } = await import("./probes.js");
  try {
    const probes = findProbes(code);
    const { insertions } = probes;
    const parts = insertions.map(
      ({ offset, text }, index) => text + code.slice(offset, insertions[index + 1]?.offset),
    );
    const probed = code.slice(0, insertions[0]?.offset) + parts.join("");
    return { ...probes, bundle: { key: `${key} probed`, code: probed } };
  } catch (thrown) {
    if (thrown instanceof SyntaxError || thrown instanceof RangeError) return undefined;
    throw thrown;
  }
}
