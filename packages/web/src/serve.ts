import { randomBytes } from "node:crypto";
import { createServer } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { hasBearer, listen, parseToken } from "#system";
import type { Toolbox } from "#toolkiln";
import { refusal } from "./respond.js";
import { workbench } from "./workbench.js";

export interface WorkbenchService {
  url: string;
  /** For the person alone. The token is in the fragment, which a browser sends to no server. */
  addressWithToken: string;
  closed: Promise<void>;
  close(): Promise<void>;
}

/** A page of another site can be made to resolve here, but not under these names. */
const LOOPBACK = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

/** Serves the workbench on loopback. Whoever has the token is a reviewer, named `by`. */
export async function serveWorkbench(
  toolbox: Toolbox,
  { port, by = "the workbench" }: { port: number; by?: string },
): Promise<WorkbenchService> {
  const token =
    parseToken(process.env.TOOLKILN_UI_TOKEN || undefined) ?? randomBytes(24).toString("base64url");
  const handle = workbench(toolbox, {
    authenticate: ({ headers }) =>
      hasBearer(headers.get("authorization"), token) ? { by, role: "reviewer" } : undefined,
  });
  const guarded = (request: Request): Promise<Response> | Response =>
    LOOPBACK.test(request.headers.get("host") ?? "")
      ? handle(request)
      : refusal(403, "The Host must be a loopback name. Have a reverse proxy rewrite it.");

  const server = createServer(getRequestListener(guarded, { overrideGlobalObjects: false }));
  const { href: url } = await listen(server, { host: "127.0.0.1", port });
  const closed = new Promise<void>((resolve) => server.once("close", resolve));
  return {
    url,
    addressWithToken: `${url}#token=${encodeURIComponent(token)}`,
    closed,
    close() {
      server.close().closeAllConnections();
      return closed;
    },
  };
}
