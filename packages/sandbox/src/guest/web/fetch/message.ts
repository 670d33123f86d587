import { bridge, sharedClass } from "../runtime.js";
import { fromBase64, toBase64 } from "../text/binary.js";
import { withoutBom } from "../text/decoder.js";
import { alreadyRead, type Body, bodyFrom, drain, type Stream, streamOf, unread } from "./body.js";
import type { Headers } from "./headers.js";

/** Takes a message's body, which can be done once. */
export let takeBody: (message: Message) => Body;
/** The body for a clone; the message stays readable. */
export let copyBody: (message: Message) => Body;
export let setBody: (message: Message, body: Body) => void;

/** What requests and responses share: headers, and a body that is read once. */
export class Message {
  readonly #headers: Headers;
  #body: Body = null;
  #taken = false;

  static {
    setBody = (message, body) => {
      message.#body = body;
    };
    copyBody = (message) => {
      const body = message.#unread();
      if (body === null || typeof body === "string") return body;
      const [kept, copy] = body.tee();
      message.#body = kept;
      return copy;
    };
    takeBody = (message) => {
      const body = message.#unread();
      message.#taken = body !== null;
      // A large body is not kept alive by its message.
      if (typeof body === "string") message.#body = "";
      return body;
    };
  }

  constructor(headers: Headers) {
    this.#headers = headers;
  }

  get headers(): Headers {
    return this.#headers;
  }

  get body(): Stream | null {
    if (typeof this.#body !== "string") return this.#body;
    this.#body = streamOf(this.#body);
    if (this.#taken) this.#body.getReader();
    return this.#body;
  }

  get bodyUsed(): boolean {
    return this.#taken || (typeof this.#body === "object" && this.#body?._disturbed === true);
  }

  async text(): Promise<string> {
    const body = takeBody(this) ?? "";
    const base64 = typeof body === "string" ? body : toBase64(await drain(body));
    return withoutBom(bridge.compute("base64ToText", base64));
  }

  async json(): Promise<unknown> {
    return JSON.parse(await this.text());
  }

  async bytes(): Promise<Uint8Array<ArrayBuffer>> {
    const body = takeBody(this) ?? "";
    return typeof body === "string" ? fromBase64(body) : drain(body);
  }

  async arrayBuffer(): Promise<ArrayBuffer> {
    return (await this.bytes()).buffer;
  }

  async blob(): Promise<Blob> {
    const type = (this.#headers.get("content-type") ?? "").toLowerCase().replace(/;\s+/g, ";");
    return new (sharedClass<typeof Blob>("blobs", "Blob"))([await this.bytes()], { type });
  }

  async formData(): Promise<unknown> {
    const read = sharedClass<(bytes: Uint8Array, type: string) => unknown>("blobs", "readForm");
    return read(await this.bytes(), this.#headers.get("content-type") ?? "");
  }

  #unread(): Body {
    if (this.#taken) throw alreadyRead();
    return this.#body === null || typeof this.#body === "string" ? this.#body : unread(this.#body);
  }
}

/** Gives a message its content, and the content type that goes with it unless it has one. */
export function setContent(message: Message, content: unknown, ownType?: string): void {
  const { body, type: usual } = bodyFrom(content);
  const type = ownType ?? usual;
  if (type && !message.headers.has("content-type")) message.headers.set("content-type", type);
  setBody(message, body);
}
