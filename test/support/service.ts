import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/**
 * A service on loopback that keeps each request in `seen`. `answer` gets that and the body's
 * bytes, and gives text, or `{ status, headers, body }`. By default it gives the request's number.
 */
export async function startService(answer = () => undefined) {
  const seen = [];
  const server = createServer(async (incoming, response) => {
    const { method, url, headers } = incoming;
    const bytes = await buffer(incoming);
    const request = { method, url, headers, body: bytes.toString() };
    const number = seen.push(request);
    const reply = (await answer(request, bytes)) ?? String(number);
    const {
      status = 200,
      headers: sent,
      body,
    } = typeof reply === "string" ? { body: reply } : reply;
    response.writeHead(status, sent).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const host = `127.0.0.1:${server.address().port}`;
  return {
    host,
    url: `http://${host}`,
    seen,
    paths: () => seen.map(({ method, url }) => `${method} ${url}`),
  };
}

/** The texts of all the files in some folders, to search for what must not be there. */
export function allText(...folders) {
  return folders
    .flatMap((dir) =>
      existsSync(dir) ? readdirSync(dir, { recursive: true, withFileTypes: true }) : [],
    )
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), "latin1"))
    .join("\n");
}
