import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { pipeline } from "node:stream";
import { gzipSync } from "node:zlib";
import { MB } from "./breach.js";

function* endlessly(chunk: Buffer): Generator<Buffer> {
  for (;;) yield chunk;
}

const answer: RequestListener = ({ url }, response) => {
  if (url === "/again") return void response.writeHead(302, { location: url }).end();
  const compressed = url === "/compressed";
  response.writeHead(200, compressed ? { "content-encoding": "gzip" } : {});
  const zeros = Buffer.alloc(MB);
  pipeline(endlessly(compressed ? gzipSync(zeros) : zeros), response, () => {});
};

/** Gives `work` the origin of a server on loopback whose replies, or redirects, never end. */
export async function withEndlessServer<T>(work: (origin: string) => Promise<T>): Promise<T> {
  const server = createServer(answer).listen(0, "127.0.0.1");
  await once(server, "listening");
  try {
    return await work(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  } finally {
    server.close().closeAllConnections();
  }
}
