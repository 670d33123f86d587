import { type Json, MAX } from "#core";
import { tooLarge } from "../errors.js";

/** What a search has found. It throws `too_large` as soon as that is too much for one reply. */
export class Results {
  readonly items: Json[] = [];
  private bytes = 2;

  constructor(private readonly limit: number) {}

  get full(): boolean {
    return this.items.length >= this.limit;
  }

  add(item: Json): void {
    this.items.push(this.count(item));
  }

  /** Counts a value that is to be part of the reply. */
  count<T extends Json>(value: T): T {
    this.bytes += Buffer.byteLength(JSON.stringify(value)) + 1;
    if (this.bytes <= MAX.payloadBytes) return value;
    throw tooLarge("return all that was found", "Narrow the search, or give it a `limit`.");
  }
}
