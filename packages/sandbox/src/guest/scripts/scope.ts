import { library, tagClass } from "../web/runtime.js";

class Performance {
  readonly #origin = Date.now();
  #latest = 0;

  get timeOrigin(): number {
    return this.#origin;
  }

  /** Follows `Date`, so that it is pinned along with it and is no finer, but never goes back. */
  now(): number {
    this.#latest = Math.max(this.#latest, Date.now() - this.#origin);
    return this.#latest;
  }

  toJSON(): { timeOrigin: number } {
    return { timeOrigin: this.#origin };
  }
}
tagClass(Performance, "Performance");

const performance = new Performance();
// A tool may call it with no receiver.
performance.now = performance.now.bind(performance);

export default library({
  Performance,
  performance,
  navigator: { userAgent: "Toolkiln" },
  self: globalThis,
});
