import { bridge } from "../runtime.js";
import { bytesOf, fromBase64, isBufferSource, toBase64 } from "../text/binary.js";
import { withoutBom } from "../text/decoder.js";
import type { Headers } from "./headers.js";

/** A body in base64, the form in which it travels, or `null` for none. */
export type Body = string | null;

/** Takes a message's body, which can be done once. */
export let takeBody: (message: Message) => Body;
/** The body for a clone; the message stays readable. */
export let peekBody: (message: Message) => Body;
export let setBody: (message: Message, body: Body) => void;

/** What requests and responses share: headers, and a body that is read once. */
export class Message {
  readonly #headers: Headers;
  #body: Body = null;
  #used = false;

  static {
    setBody = (message, body) => {
      message.#body = body;
    };
    peekBody = (message) => {
      if (!message.#used) return message.#body;
      throw new TypeError("The body has already been read. Keep what was read, or clone() first.");
    };
    takeBody = (message) => {
      const body = peekBody(message);
      message.#used = body !== null;
      message.#body = null;
      return body;
    };
  }

  constructor(headers: Headers) {
    this.#headers = headers;
  }

  get headers(): Headers {
    return this.#headers;
  }

  get bodyUsed(): boolean {
    return this.#used;
  }

  async text(): Promise<string> {
    return withoutBom(bridge.compute("base64ToText", takeBody(this) ?? ""));
  }

  async json(): Promise<unknown> {
    return JSON.parse(await this.text());
  }

  async bytes(): Promise<Uint8Array<ArrayBuffer>> {
    return fromBase64(takeBody(this) ?? "");
  }

  async arrayBuffer(): Promise<ArrayBuffer> {
    return (await this.bytes()).buffer;
  }
}

/** Gives a message its content, and the content type that goes with it unless it has one. */
export function setContent(message: Message, content: unknown, type = typeOf(content)): void {
  if (type && !message.headers.has("content-type")) message.headers.set("content-type", type);
  const body = isBufferSource(content)
    ? toBase64(bytesOf(content))
    : bridge.compute("textToBase64", `${content}`);
  setBody(message, body);
}

function typeOf(content: unknown): string | null {
  if (isBufferSource(content)) return null;
  return Object.prototype.toString.call(content) === "[object URLSearchParams]"
    ? "application/x-www-form-urlencoded;charset=UTF-8"
    : "text/plain;charset=UTF-8";
}
