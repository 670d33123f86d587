import { BilledFailure, excerpt, type Failure, isRecord, type ModelReply } from "#core";
import type { Endpoint } from "../settings/endpoint.js";

interface FaultFacts {
  /** The server's or the network's own words. They may echo a key. */
  said?: string;
  advice?: string;
  status?: number;
  /** The same request may succeed later. */
  transient?: boolean;
  /** How many milliseconds the server asked us to wait. */
  retryAfter?: number;
  /** What the provider charges for a reply that is of no use. */
  usage?: ModelReply["usage"];
}

/** What went wrong with one request. It leaves this folder only through `toFailure`. */
export class Fault extends Error {
  constructor(
    what: string,
    readonly facts: FaultFacts = {},
  ) {
    super(what);
  }

  /** The one place that words a failed call, so that no key and no control character gets out. */
  toFailure(model: string, endpoint: Endpoint): Failure {
    const { said, advice, status, usage } = this.facts;
    const quote = said
      ? `: ${excerpt(hideKeys(said, endpoint).replace(/[\s\p{C}]+/gu, " "), 400)}`
      : "";
    const sentence = `The model ${model} at ${endpoint.baseURL} ${this.message}${quote}.`;
    const details = status === undefined ? { model } : { model, status };
    return new BilledFailure(advice ? `${sentence} ${advice}.` : sentence, details, usage);
  }
}

/** Anything shorter is a stand-in for a key, and hiding it would garble ordinary words. */
const SHORTEST_KEY = 4;

function hideKeys(text: string, { apiKey = "", query }: Endpoint): string {
  return [apiKey, ...Object.values(query)]
    .filter((key) => key.length >= SHORTEST_KEY)
    .flatMap((key) => [key, encodeURIComponent(key)])
    .reduce((hidden, key) => hidden.replaceAll(key, "[hidden]"), text);
}

const NO_QUOTA =
  /insufficient_quota|billing_hard_limit|credit balance|insufficient (balance|credits)/i;

/** A fault from an error reply, whichever of the servers' many shapes its body has. */
export function errorReply(status: number, body: unknown, endpoint: Endpoint): Fault {
  const noQuota = status === 402 || NO_QUOTA.test(JSON.stringify(body) ?? "");
  const transient = !noQuota && ([408, 409, 429].includes(status) || status >= 500);
  const advice = noQuota
    ? "The account is out of credit. Add some, or use another model"
    : adviceFor(status, endpoint);
  const what = status < 300 ? "answered with an error" : `answered ${status}`;
  return new Fault(what, { said: wordsOf(body), advice, status, transient });
}

function adviceFor(status: number, { keySetting }: Endpoint): string | undefined {
  if (status === 401 || status === 403) return `Check ${keySetting}`;
  if (status === 404) return "Check the model's name, and the address, which usually ends in /v1";
  if (status === 429 || status >= 500) return "Try again later";
  return undefined;
}

/** The message in an error's body, or the title of an HTML page. */
export function wordsOf(body: unknown): string | undefined {
  if (typeof body === "string") return (/<title>([^<]+)/i.exec(body)?.[1] ?? body).trim();
  if (Array.isArray(body)) return wordsOf(body[0]);
  if (!isRecord(body)) return undefined;
  const inner = isRecord(body.error) ? body.error : (body.message ?? body.error ?? body.detail);
  return wordsOf(inner) ?? JSON.stringify(body);
}
