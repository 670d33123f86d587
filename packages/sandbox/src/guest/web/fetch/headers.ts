import { byName, type Pair, PairCollection, pairsOf } from "../pairs.js";
import { tagClass } from "../runtime.js";

/** What HTTP allows as the name of a header or a method. */
export const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;

/** Adds what a server sent, unchecked: an odd header must not make its reply unreadable. */
export let addReceived: (headers: Headers, pairs: Pair[]) => void;

export class Headers extends PairCollection {
  readonly #values = new Map<string, string[]>();
  #sorted: Pair[] | undefined;

  static {
    addReceived = (headers, pairs) => {
      for (const [name, value] of pairs) headers.#add(name.toLowerCase(), value);
    };
  }

  constructor(init: object = []) {
    super();
    for (const [name, value] of pairsOf(init)) this.append(name, value);
  }

  get(name: unknown): string | null {
    const key = headerName(name);
    return this.#values.get(key)?.join(key === "cookie" ? "; " : ", ") ?? null;
  }

  getSetCookie(): string[] {
    return [...(this.#values.get("set-cookie") ?? [])];
  }

  has(name: unknown): boolean {
    return this.#values.has(headerName(name));
  }

  append(name: unknown, value: unknown): void {
    this.#add(headerName(name), headerValue(name, value));
  }

  set(name: unknown, value: unknown): void {
    this.#values.set(headerName(name), [headerValue(name, value)]);
    this.#sorted = undefined;
  }

  delete(name: unknown): void {
    this.#values.delete(headerName(name));
    this.#sorted = undefined;
  }

  /** Live, as the standard has it: each step goes by the headers as they are then. */
  *entries(): IterableIterator<Pair> {
    for (let at = 0; at < this.#pairs().length; at++) yield [...(this.#pairs()[at] as Pair)];
  }

  #pairs(): Pair[] {
    this.#sorted ??= [...this.#values]
      .flatMap(([name, values]): Pair[] =>
        name === "set-cookie"
          ? values.map((value) => [name, value])
          : [[name, this.get(name) ?? ""]],
      )
      .sort(byName);
    return this.#sorted;
  }

  #add(key: string, value: string): void {
    this.#values.set(key, [...(this.#values.get(key) ?? []), value]);
    this.#sorted = undefined;
  }
}
tagClass(Headers, "Headers");

function headerName(name: unknown): string {
  const text = `${name}`;
  if (!TOKEN.test(text)) throw new TypeError(`${JSON.stringify(text)} is not a valid header name.`);
  return text.toLowerCase();
}

function headerValue(name: unknown, value: unknown): string {
  const text = `${value}`.replace(/^[\t\n\r ]+|[\t\n\r ]+$/g, "");
  if (/[\0\n\r\u0100-\uffff]/.test(text)) {
    throw new TypeError(
      `The header ${name} has a line break, a NUL or a character above U+00FF. ` +
        "Encode its value first, for example with encodeURIComponent.",
    );
  }
  return text;
}
