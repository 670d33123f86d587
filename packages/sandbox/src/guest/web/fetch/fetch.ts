import type { FetchReply, FetchRequest } from "#core";
import type { AbortSignal } from "../abort.js";
import { bridge } from "../runtime.js";
import { takeBody } from "./message.js";
import { Request, type RequestInit } from "./request.js";
import { type Response, responseFor } from "./response.js";

export async function fetch(input: unknown, init?: RequestInit | null): Promise<Response> {
  const request = new Request(input, init);
  const { url, method, headers, redirect, signal } = request;
  signal.throwIfAborted();
  const sent = { url, method, headers: [...headers], body: takeBody(request), redirect };
  return responseFor(await askHost(sent, signal));
}

/** The host's rejection is passed on as it is: the kernel knows a denial by its identity. */
function askHost(request: FetchRequest, signal: AbortSignal): Promise<FetchReply> {
  const call = bridge.request("fetch", request);
  return new Promise((resolve, reject) => {
    const abandon = (): void => {
      reject(signal.reason);
      call.cancel();
    };
    signal.addEventListener("abort", abandon);
    call.reply
      .then((reply) => resolve(reply as FetchReply), reject)
      .then(() => signal.removeEventListener("abort", abandon));
  });
}
