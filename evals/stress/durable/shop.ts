// The tools that the durable scenarios run, and the server that counts what they do.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { type Decision, type Interrupt, unwrap } from "#core";
import { ACCEPT, type Site, withSite } from "../rig/site.js";

export interface Shop extends Site {
  /** How often each change has reached the server, by its path: `/ORDER/STEP`. */
  counts: Map<string, number>;
  /** Settles when the server has read all that the dead had sent. */
  drained(): Promise<void>;
  /** Is called as each request arrives. */
  onRequest?: () => void;
  /** The address at which a host's handler asks `advise` about an uncertain change. */
  adviser: string;
  advise?: (interrupt: Interrupt) => Decision;
}

/** The requests of `order` that are changes. Each is answered with its path. */
export const POSTS = ["open", "a", "b", "hold", "pay", "beside", "close"];
/** Its files. Each is written only if it is not there, so a second write fails the run. */
export const FILES = ["note", "label"];

const sourceOf = (host: string, tools: string[], more: object, body: string): string => `
import { writeFile } from "std:fs";
${tools.length > 0 ? 'import { call } from "std:tools";' : ""}
export type Request = { order: string };
export const permissions = ${JSON.stringify({ net: [host], write: ["."], ...(tools.length > 0 && { tools }), ...more })};
export async function run({ order }: Request): Promise<string[]> {
  const send = async (step: string, method = "POST") =>
    (await fetch(\`http://${host}/\${order}/\${step}?\${crypto.randomUUID()}\`, { method })).text();
  const write = (file: string) => writeFile(\`\${order}/\${file}\`, order, { ifHash: null });
  ${body}
}`;

const PARCEL = `const held = await send("hold");
  const [paid] = await Promise.all([send("pay"), write("label")]);
  return [held, paid];`;
const ORDER = `const opened = await send("open");
  const [a, b] = await Promise.all([send("a"), send("b"), send("price", "GET"), write("note")]);
  await new Promise<void>((done) => setTimeout(done, 2));
  const [sent, beside] = await Promise.all([call("parcel", { order }), send("beside")]);
  return [opened, a, b, ...sent, beside, await send("close")];`;
const GATE = `await send("open"); await write("note"); return [await send("close")];`;

/** A site with the tools `order`, which calls `parcel`, and `gate`, which waits for a person. */
export async function withShop<T>(work: (shop: Shop) => Promise<T>): Promise<T> {
  const counts = new Map<string, number>();
  let shop: Shop;
  const server = createServer(({ method, url = "" }, response) => {
    const [path = "", query = ""] = url.split("?");
    if (path === "/advice")
      return void response.end(
        JSON.stringify(shop.advise?.(JSON.parse(decodeURIComponent(query)))),
      );
    if (method === "POST") counts.set(path, (counts.get(path) ?? 0) + 1);
    shop.onRequest?.();
    response.end(path);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const connections = promisify(server.getConnections.bind(server));
  const drained = async (): Promise<void> => {
    do await sleep(5);
    while (await connections());
  };
  const sources = {
    parcel: sourceOf(host, [], {}, PARCEL),
    order: sourceOf(host, ["parcel"], {}, ORDER),
    gate: sourceOf(host, [], { confirm: true }, GATE),
  };
  try {
    return await withSite(async (site) => {
      for (const [name, source] of Object.entries(sources))
        unwrap(await site.toolbox.writeTool({ name, purpose: "Buys.", source, ...ACCEPT }));
      shop = { ...site, counts, drained, adviser: `http://${host}/advice` };
      return work(shop);
    });
  } finally {
    server.close().closeAllConnections();
  }
}
