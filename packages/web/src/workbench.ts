import { Hono } from "hono";
import { NONCE, secureHeaders } from "hono/secure-headers";
import { invalidArgument } from "#core";
import { bound, type Toolbox } from "#toolkiln";
import { api } from "./api.js";
import { page } from "./page.js";
import { refusal } from "./respond.js";
import type { Visitor } from "./wire.js";

export interface WorkbenchOptions {
  /** Asked for each call of the API. Nothing means that the request is refused. */
  authenticate(request: Request): Visitor | undefined | null | Promise<Visitor | undefined | null>;
  /** The path that it is served under, such as `/tools`. Default: the root. */
  basePath?: string;
}

const HEADERS = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: ["'none'"],
    scriptSrc: ["'self'"],
    // The editor writes a style sheet of its own.
    styleSrc: ["'self'", NONCE],
    imgSrc: ["'self'", "data:"],
    connectSrc: ["'self'"],
    baseUri: ["'none'"],
    formAction: ["'none'"],
    frameAncestors: ["'none'"],
    requireTrustedTypesFor: ["'script'"],
  },
  xFrameOptions: "DENY",
  // That is for the host to decide, as it binds the whole site.
  strictTransportSecurity: false,
});

/**
 * The workbench page and its HTTP API, as a handler for your own server. It throws if an argument
 * is wrong.
 *
 * @example
 * const handle = workbench(openToolbox({ dir: "tools" }), {
 *   basePath: "/tools",
 *   authenticate: async (request) => {
 *     const user = await sessions.userOf(request);
 *     return user && { by: user.email, role: user.isAdmin ? "reviewer" : "runner" };
 *   },
 * });
 */
export function workbench(
  toolbox: Toolbox,
  options: WorkbenchOptions,
): (request: Request) => Promise<Response> {
  bound(toolbox);
  const { authenticate, basePath = "" } = options ?? {};
  if (typeof authenticate !== "function")
    throw invalidArgument("authenticate", "a function that gives { by, role }", authenticate);
  if (typeof basePath !== "string" || !/^(\/[\w.~-]+)*\/?$/.test(basePath))
    throw invalidArgument("basePath", 'a path such as "/tools"', basePath);

  const base = basePath.replace(/\/$/, "");
  const app = new Hono()
    .use(HEADERS)
    .use(async (context, next) => {
      await next();
      if (!context.res.headers.has("cache-control")) context.header("cache-control", "no-store");
    })
    .use(`${base}/api/*`, async ({ req }, next) =>
      isFromElsewhere(req.raw)
        ? refusal(403, "Another site's page may not call this API.")
        : next(),
    )
    .route(
      `${base}/api`,
      api(toolbox, async (request) => options.authenticate(request), `${base}/api`),
    )
    .route(base || "/", page(base));
  return async (request) => app.fetch(request);
}

/** A browser says so itself where it can. That holds behind a proxy too, which may change `Host`. */
function isFromElsewhere({ headers, url }: Request): boolean {
  const site = headers.get("sec-fetch-site");
  if (site) return site !== "same-origin" && site !== "none";
  const origin = headers.get("origin");
  return origin !== null && URL.parse(origin)?.host !== new URL(url).host;
}
