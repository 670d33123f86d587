import type { FetchRequest } from "#core";
import { sharedClass, tagClass } from "../runtime.js";
import { parseUrl } from "../url/parts.js";
import { Headers, TOKEN } from "./headers.js";
import { copyBody, Message, setBody, setContent, takeBody } from "./message.js";

type Redirect = FetchRequest["redirect"];

export interface RequestInit {
  method?: string;
  headers?: object;
  body?: unknown;
  redirect?: Redirect;
  signal?: AbortSignal | null;
}

/** The signal that a request was given. Making one for each would load the library of events. */
export let signalOf: (request: Request) => AbortSignal | undefined;

export class Request extends Message {
  readonly #url: string;
  readonly #method: string;
  readonly #redirect: Redirect;
  #signal: AbortSignal | undefined;

  static {
    signalOf = (request) => request.#signal;
  }

  constructor(input: unknown, init?: RequestInit | null) {
    const base = input instanceof Request ? input : undefined;
    super(new Headers(init?.headers ?? base?.headers));
    this.#url = base?.url ?? checkUrl(input);
    this.#method = checkMethod(`${init?.method ?? base?.method ?? "GET"}`);
    this.#redirect = checkRedirect(init?.redirect ?? base?.redirect ?? "follow");
    this.#signal = checkSignal(init?.signal === undefined ? base && signalOf(base) : init.signal);

    const content = init?.body ?? null;
    const inherited = content === null && base ? takeBody(base) : null;
    if (content === null) setBody(this, inherited);
    else setContent(this, content);
    if ((content ?? inherited) !== null && ["GET", "HEAD"].includes(this.#method)) {
      throw new TypeError(`A ${this.#method} request cannot have a body. Set method to "POST".`);
    }
  }

  get url(): string {
    return this.#url;
  }

  get method(): string {
    return this.#method;
  }

  get redirect(): Redirect {
    return this.#redirect;
  }

  get signal(): AbortSignal {
    this.#signal ??= new (signalClass())();
    return this.#signal;
  }

  clone(): Request {
    const { url, method, headers, redirect } = this;
    const copy = new Request(url, { method, headers, redirect, signal: this.#signal });
    setBody(copy, copyBody(this));
    return copy;
  }
}
tagClass(Request, "Request");

function checkUrl(input: unknown): string {
  const { href, username, password } = parseUrl(input);
  if (username || password) {
    throw new TypeError("A URL to fetch cannot hold credentials. Send an authorization header.");
  }
  return href;
}

function checkMethod(method: string): string {
  if (!TOKEN.test(method) || /^(?:CONNECT|TRACE|TRACK)$/i.test(method)) {
    throw new TypeError(`${JSON.stringify(method)} is not a method that fetch can use.`);
  }
  return /^(?:DELETE|GET|HEAD|OPTIONS|POST|PUT)$/i.test(method) ? method.toUpperCase() : method;
}

function checkRedirect(redirect: Redirect): Redirect {
  if (["follow", "manual", "error"].includes(redirect)) return redirect;
  throw new TypeError(`redirect is "follow", "manual" or "error", not "${redirect}".`);
}

function signalClass(): new () => AbortSignal {
  return sharedClass("events", "AbortSignal");
}

function checkSignal(signal: unknown): AbortSignal | undefined {
  if (signal === undefined || signal === null) return undefined;
  if (signal instanceof signalClass()) return signal;
  throw new TypeError("signal must be an AbortSignal, such as an AbortController's signal.");
}
