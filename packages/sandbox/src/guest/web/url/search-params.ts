import { byName, type Pair, PairCollection, pairsOf } from "../pairs.js";
import { tagClass } from "../runtime.js";
import { formatForm, parseForm, wellFormed } from "./form.js";

/** Fills `params` from the query of the URL that owns it, and has it report each change. */
export let attachParams: (params: URLSearchParams, query: string, onChange: () => void) => void;

export class URLSearchParams extends PairCollection {
  #pairs: Pair[];
  #onChange: (() => void) | undefined;

  static {
    attachParams = (params, query, onChange) => {
      params.#pairs = parseForm(query);
      params.#onChange = onChange;
    };
  }

  constructor(init?: unknown) {
    super();
    this.#pairs =
      typeof init === "object" && init !== null
        ? pairsOf(init).map(([name, value]) => [wellFormed(name), wellFormed(value)])
        : parseForm(wellFormed(init ?? ""));
  }

  get size(): number {
    return this.#pairs.length;
  }

  get(name: unknown): string | null {
    return this.#pairs.find(matching(name))?.[1] ?? null;
  }

  getAll(name: unknown): string[] {
    return this.#pairs.filter(matching(name)).map(([, value]) => value);
  }

  has(name: unknown, value?: unknown): boolean {
    return this.#pairs.some(matching(name, value));
  }

  append(name: unknown, value: unknown): void {
    this.#pairs.push([wellFormed(name), wellFormed(value)]);
    this.#onChange?.();
  }

  set(name: unknown, value: unknown): void {
    const matches = matching(name);
    const first = this.#pairs.findIndex(matches);
    this.#pairs = this.#pairs.filter((pair) => !matches(pair));
    this.#pairs.splice(first < 0 ? this.size : first, 0, [wellFormed(name), wellFormed(value)]);
    this.#onChange?.();
  }

  delete(name: unknown, value?: unknown): void {
    const matches = matching(name, value);
    this.#pairs = this.#pairs.filter((pair) => !matches(pair));
    this.#onChange?.();
  }

  sort(): void {
    this.#pairs.sort(byName);
    this.#onChange?.();
  }

  *entries(): IterableIterator<Pair> {
    // By position, so that a change made during the walk is seen, as the standard has it.
    for (let at = 0; at < this.#pairs.length; at++) yield [...(this.#pairs[at] as Pair)];
  }

  override toString(): string {
    return formatForm(this.#pairs);
  }
}
tagClass(URLSearchParams, "URLSearchParams");

function matching(name: unknown, value?: unknown): (pair: Pair) => boolean {
  const wantedName = wellFormed(name);
  const wantedValue = value === undefined ? undefined : wellFormed(value);
  return (pair) => pair[0] === wantedName && pair[1] === (wantedValue ?? pair[1]);
}
