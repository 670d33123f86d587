import type { FetchReply } from "#core";
import { tagClass } from "../runtime.js";
import { parseUrl } from "../url/parts.js";
import type { Body } from "./body.js";
import { addReceived, Headers } from "./headers.js";
import { copyBody, Message, setBody, setContent } from "./message.js";

type ResponseInit = { status?: number; statusText?: string; headers?: object };
type Head = Omit<FetchReply, "headers" | "body">;

const BODILESS_STATUSES = [204, 205, 304];
const REDIRECT_STATUSES = [301, 302, 303, 307, 308];

/** The response for what a server sent, which is not held to the constructor's rules. */
export let responseFor: (reply: Omit<FetchReply, "body"> & { body: Body }) => Response;

export class Response extends Message {
  #head: Head;

  static {
    responseFor = ({ headers, body, ...head }) => {
      const response = new Response();
      response.#head = head;
      addReceived(response.headers, headers);
      setBody(response, BODILESS_STATUSES.includes(head.status) ? null : body);
      return response;
    };
  }

  constructor(content: unknown = null, init?: ResponseInit | null) {
    super(new Headers(init?.headers));
    const status = Math.trunc(init?.status ?? 200);
    if (!(status >= 200 && status <= 599)) {
      throw new RangeError(`A response's status is from 200 to 599, not ${status}.`);
    }
    this.#head = { url: "", status, statusText: `${init?.statusText ?? ""}`, redirected: false };
    if (content !== null) this.#setContent(content);
  }

  static json(value: unknown, init?: ResponseInit | null): Response {
    const text = JSON.stringify(value);
    if (text === undefined) throw new TypeError("Response.json needs a value that JSON can hold.");
    const response = new Response(null, init);
    response.#setContent(text, "application/json");
    return response;
  }

  static error(): Response {
    return responseFor({
      url: "",
      status: 0,
      statusText: "",
      redirected: false,
      headers: [],
      body: null,
    });
  }

  static redirect(url: unknown, status = 302): Response {
    if (!REDIRECT_STATUSES.includes(status))
      throw new RangeError(`${status} is not the status of a redirect.`);
    return new Response(null, { status, headers: { location: parseUrl(url).href } });
  }

  get type(): string {
    if (this.status === 0) return "error";
    return this.url ? "basic" : "default";
  }

  get url(): string {
    return this.#head.url;
  }

  get status(): number {
    return this.#head.status;
  }

  get statusText(): string {
    return this.#head.statusText;
  }

  get ok(): boolean {
    return this.status >= 200 && this.status <= 299;
  }

  get redirected(): boolean {
    return this.#head.redirected;
  }

  clone(): Response {
    return responseFor({ ...this.#head, headers: [...this.headers], body: copyBody(this) });
  }

  #setContent(content: unknown, type?: string): void {
    if (BODILESS_STATUSES.includes(this.status)) {
      throw new TypeError(`A response with status ${this.status} cannot have a body.`);
    }
    setContent(this, content, type);
  }
}
tagClass(Response, "Response");
