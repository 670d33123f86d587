import { globTest } from "#core";
import { ANY_DEPTH, parseEntries } from "./entries.js";
import { type Access, type Guard, guardOf, isRecords, isScratch } from "./guarded.js";

/** One segment of a permission's entry. */
export interface Segment {
  text: string;
  test(name: string): boolean;
  /** The guarded names that it may match. */
  names: Guard | undefined;
  next: Rest;
}

/** What is left of an entry: `undefined` once all of it is matched. */
type Rest = Segment | undefined;

/** What a `read` or `write` permission says of one path. It is followed a name at a time. */
export class Coverage {
  private readonly rests = new Set<Rest>();

  private constructor(
    private readonly access: Access,
    rests: Rest[],
  ) {
    for (let rest of rests) {
      while (rest?.text === ANY_DEPTH && !this.rests.has(rest)) {
        this.rests.add(rest);
        rest = rest.next;
      }
      this.rests.add(rest);
    }
  }

  /** The coverage of the workspace itself. */
  static of(entries: readonly string[], access: Access): Coverage {
    const link = (next: Rest, text: string): Segment => ({
      text,
      test: globTest(text),
      names: guardOf(text, access),
      next,
    });
    const patterns = parseEntries(entries).map((segments) => segments.reduceRight(link, undefined));
    return new Coverage(access, patterns);
  }

  /** The path is permitted. */
  get covers(): boolean {
    return this.rests.has(undefined);
  }

  /** The path is permitted or, if it is a folder, something inside it may be. */
  get leads(): boolean {
    return this.rests.size > 0;
  }

  /** The coverage of a name inside this path. */
  enter(name: string, fits = (segment: Segment): boolean => segment.test(name)): Coverage {
    const guard = guardOf(name, this.access);
    const rests: Rest[] = [];
    const closed = isRecords(name) || (guard && isScratch(name));
    for (const segment of closed ? [] : this.rests) {
      if (!segment || (guard && segment.names !== guard) || !fits(segment)) continue;
      rests.push(segment.text === ANY_DEPTH ? segment : segment.next);
    }
    return new Coverage(this.access, rests);
  }

  at(names: readonly string[]): Coverage {
    return names.reduce<Coverage>((coverage, name) => coverage.enter(name), this);
  }
}
