import type { FetchReply, FetchRequest } from "#core";
import { bridge } from "../runtime.js";
import { toBase64 } from "../text/binary.js";
import { drain } from "./body.js";
import { takeBody } from "./message.js";
import { Request, type RequestInit, signalOf } from "./request.js";
import { type Response, responseFor } from "./response.js";

export async function fetch(input: unknown, init?: RequestInit | null): Promise<Response> {
  const request = new Request(input, init);
  const { url, method, headers, redirect } = request;
  const signal = signalOf(request);
  signal?.throwIfAborted();
  const taken = takeBody(request);
  const body =
    taken === null || typeof taken === "string" ? taken : toBase64(await drain(taken, signal));
  const sent = { url, method, headers: [...headers], body, redirect };
  return responseFor(await askHost(sent, signal));
}

/** The host's rejection is passed on as it is: the kernel knows a denial by its identity. */
function askHost(request: FetchRequest, signal?: AbortSignal): Promise<FetchReply> {
  const call = bridge.request("fetch", request);
  return new Promise((resolve, reject) => {
    const abandon = (): void => {
      reject(signal?.reason);
      call.cancel();
    };
    signal?.addEventListener("abort", abandon);
    call.reply
      .then((reply) => resolve(reply as FetchReply), reject)
      .then(() => signal?.removeEventListener("abort", abandon));
  });
}
