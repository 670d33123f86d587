import { tagClass } from "../runtime.js";
import { PARTS, parseUrl, tryParseUrl, type UrlParts, withPart } from "./parts.js";
import { attachParams, URLSearchParams } from "./search-params.js";

/** Holds the parts of a URL; Node's own parser, in the worker, works them out. */
export class URL {
  #parsed: UrlParts;
  #params: URLSearchParams | undefined;
  /** The query is rewritten when next read, so that many changes to `searchParams` cost one. */
  #paramsChanged = false;

  static {
    for (const part of PARTS) {
      Object.defineProperty(URL.prototype, part, {
        enumerable: true,
        configurable: true,
        get(this: URL): string {
          return this.#parts()[part];
        },
        set(this: URL, value: unknown): void {
          this.#parsed = withPart(this.#parts(), part, value);
          if (part === "search") this.#refreshParams();
        },
      });
    }
  }

  constructor(url: unknown, base?: unknown) {
    this.#parsed = parseUrl(url, base);
  }

  static canParse(url: unknown, base?: unknown): boolean {
    return tryParseUrl(url, base) !== null;
  }

  static parse(url: unknown, base?: unknown): URL | null {
    return URL.canParse(url, base) ? new URL(url, base) : null;
  }

  get href(): string {
    return this.#parts().href;
  }

  set href(url: unknown) {
    this.#parsed = parseUrl(url);
    this.#refreshParams();
  }

  get origin(): string {
    return this.#parsed.origin;
  }

  get searchParams(): URLSearchParams {
    if (!this.#params) {
      this.#params = new URLSearchParams();
      this.#refreshParams();
    }
    return this.#params;
  }

  toString(): string {
    return this.href;
  }

  toJSON(): string {
    return this.href;
  }

  #parts(): UrlParts {
    if (this.#paramsChanged) this.#parsed = withPart(this.#parsed, "search", this.#params);
    this.#paramsChanged = false;
    return this.#parsed;
  }

  #refreshParams(): void {
    this.#paramsChanged = false;
    if (!this.#params) return;
    attachParams(this.#params, this.#parsed.search, () => {
      this.#paramsChanged = true;
    });
  }
}
tagClass(URL, "URL");
