// The globals that a tool has besides JavaScript's own. There is no DOM and nothing of Node.

/// <reference lib="es2023" />
/// <reference lib="es2024.collection" />
/// <reference lib="es2024.object" />
/// <reference lib="es2024.promise" />
/// <reference lib="es2024.regexp" />
/// <reference lib="es2024.string" />
/// <reference lib="esnext.array" />
/// <reference lib="esnext.collection" />
/// <reference lib="esnext.iterator" />
/// <reference lib="esnext.promise" />

/** What is written here comes back in the run's `logs`. */
declare var console: Record<
  "log" | "info" | "warn" | "error" | "debug",
  (...values: unknown[]) => void
>;

declare function setTimeout<A extends unknown[]>(
  callback: (...args: A) => void,
  ms?: number,
  ...args: A
): number;
declare function setTimeout(callback: (value: undefined) => void, ms?: number): number;
declare function setInterval<A extends unknown[]>(
  callback: (...args: A) => void,
  ms?: number,
  ...args: A
): number;
declare function clearTimeout(id: number | undefined): void;
declare function clearInterval(id: number | undefined): void;
declare function queueMicrotask(callback: () => void): void;

declare var self: typeof globalThis;
declare var navigator: { readonly userAgent: string };
declare var performance: { now(): number };
declare var Performance: abstract new () => { now(): number };

declare function structuredClone<T>(value: T, options?: { transfer?: ArrayBuffer[] }): T;
declare function atob(base64: string): string;
declare function btoa(latin1: string): string;

type BufferSource = ArrayBufferView | ArrayBufferLike;

declare class TextEncoder {
  readonly encoding: "utf-8";
  encode(text?: string): Uint8Array<ArrayBuffer>;
  encodeInto(text: string, target: Uint8Array): { read: number; written: number };
}

declare class TextDecoder {
  /** `label`: "utf-8" (the default), "utf-16le", "windows-1252", "shift_jis" and so on. */
  constructor(label?: string, options?: { fatal?: boolean; ignoreBOM?: boolean });
  readonly encoding: string;
  readonly fatal: boolean;
  readonly ignoreBOM: boolean;
  decode(bytes?: BufferSource, options?: { stream?: boolean }): string;
}

declare class URL {
  constructor(url: string | URL, base?: string | URL);
  static canParse(url: string | URL, base?: string | URL): boolean;
  static parse(url: string | URL, base?: string | URL): URL | null;
  href: string;
  readonly origin: string;
  protocol: string;
  username: string;
  password: string;
  host: string;
  hostname: string;
  port: string;
  pathname: string;
  search: string;
  readonly searchParams: URLSearchParams;
  hash: string;
  toJSON(): string;
}

type URLPart =
  "protocol" | "username" | "password" | "hostname" | "port" | "pathname" | "search" | "hash";
type URLPatternInput = string | URL | Partial<Record<URLPart | "baseURL", string>>;
type URLPatternResult = Record<
  URLPart,
  { input: string; groups: Record<string, string | undefined> }
>;

interface URLPattern extends Readonly<Record<URLPart, string>> {
  test(input: URLPatternInput, base?: string): boolean;
  exec(input: URLPatternInput, base?: string): URLPatternResult | null;
}
declare var URLPattern: new (pattern: URLPatternInput, base?: string) => URLPattern;

/** Names and values, in which a name may repeat. */
interface NamedValues {
  append(name: string, value: string): void;
  set(name: string, value: string): void;
  get(name: string): string | null;
  has(name: string): boolean;
  delete(name: string): void;
  forEach(visit: (value: string, name: string, parent: this) => void, thisArg?: unknown): void;
  keys(): IteratorObject<string, undefined>;
  values(): IteratorObject<string, undefined>;
  entries(): IteratorObject<[string, string], undefined>;
  [Symbol.iterator](): IteratorObject<[string, string], undefined>;
}

interface URLSearchParams extends NamedValues {
  readonly size: number;
  getAll(name: string): string[];
  has(name: string, value?: string): boolean;
  delete(name: string, value?: string): void;
  sort(): void;
}
declare var URLSearchParams: new (init?: string | HeadersInit) => URLSearchParams;

declare class DOMException extends Error {
  constructor(message?: string, name?: string);
  readonly code: number;
}

declare class AbortController {
  readonly signal: AbortSignal;
  abort(reason?: unknown): void;
}

type AbortListener = (event: { type: "abort"; target: AbortSignal }) => void;

declare class AbortSignal {
  private constructor();
  static abort(reason?: unknown): AbortSignal;
  static timeout(ms: number): AbortSignal;
  static any(signals: Iterable<AbortSignal>): AbortSignal;
  readonly aborted: boolean;
  readonly reason: unknown;
  onabort: AbortListener | null;
  throwIfAborted(): void;
  addEventListener(type: "abort", listener: AbortListener, options?: AddEventListenerOptions): void;
  removeEventListener(type: "abort", listener: AbortListener): void;
}

/**
 * An HTTP request. Needs `net`: hosts. A body is sent, and a reply received, whole.
 * @effect std::fetch
 */
declare function fetch(input: RequestInfo | URL, init?: RequestInit): Promise<Response>;

type RequestInfo = string | FetchRequest;
type HeadersInit = Record<string, string> | Iterable<readonly string[]>;
type BodyInit = string | BufferSource | URLSearchParams | Blob | FormData | ReadableStream;

interface RequestInit {
  method?: string;
  headers?: HeadersInit;
  body?: BodyInit | null;
  redirect?: "follow" | "manual" | "error";
  signal?: AbortSignal | null;
  duplex?: "half";
}

interface ResponseInit {
  status?: number;
  statusText?: string;
  headers?: HeadersInit;
}

interface Headers extends NamedValues {
  getSetCookie(): string[];
}
declare var Headers: new (init?: HeadersInit) => Headers;

interface FetchMessage {
  readonly url: string;
  readonly headers: Headers;
  readonly body: ReadableStream<Uint8Array<ArrayBuffer>> | null;
  readonly bodyUsed: boolean;
  text(): Promise<string>;
  json(): Promise<ReturnType<JSON["parse"]>>;
  bytes(): Promise<Uint8Array<ArrayBuffer>>;
  arrayBuffer(): Promise<ArrayBuffer>;
  blob(): Promise<Blob>;
  formData(): Promise<FormData>;
  clone(): this;
}

/** What `new Request()` makes. The type name `Request` is left for a tool's own request. */
interface FetchRequest extends FetchMessage {
  readonly method: string;
  readonly redirect: "follow" | "manual" | "error";
  readonly signal: AbortSignal;
}
declare var Request: new (input: RequestInfo | URL, init?: RequestInit) => FetchRequest;

interface Response extends FetchMessage {
  readonly ok: boolean;
  readonly status: number;
  readonly statusText: string;
  readonly redirected: boolean;
}
declare var Response: {
  new (body?: BodyInit | null, init?: ResponseInit): Response;
  json(value: unknown, init?: ResponseInit): Response;
  error(): Response;
  redirect(url: string | URL, status?: number): Response;
};
