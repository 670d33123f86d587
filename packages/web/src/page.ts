import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, extname, join } from "node:path";
import { Hono } from "hono";
import { compress } from "hono/compress";
import { etag } from "hono/etag";
import { html } from "hono/html";
import type { SecureHeadersVariables } from "hono/secure-headers";

const TYPES: Record<string, string> = {
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".svg": "image/svg+xml",
};

/** The page's own files, which hold nothing of a toolbox. Every other address is one of its screens. */
export function page(base: string): Hono<{ Variables: SecureHeadersVariables }> {
  const folder = dirname(createRequire(import.meta.url).resolve("#dist/page/main.js"));
  const files = readdirSync(folder);
  return new Hono<{ Variables: SecureHeadersVariables }>()
    .get("/assets/:file", etag(), compress(), (context) => {
      const file = context.req.param("file");
      if (!files.includes(file)) return context.notFound();
      const headers = { "content-type": TYPES[extname(file)] ?? "", "cache-control": "no-cache" };
      return context.body(readFileSync(join(folder, file)), 200, headers);
    })
    .get("*", (context) =>
      context.html(html`<!doctype html>
<html lang="en" data-base="${base}">
  <head>
    <meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Toolkiln</title>
    <link rel="icon" href="${base}/assets/icon.svg">
    <link rel="stylesheet" href="${base}/assets/main.css">
    <script type="module" nonce="${context.var.secureHeadersNonce}" src="${base}/assets/main.js"></script>
  </head>
  <body><noscript>The workbench needs JavaScript.</noscript><div id="page"></div></body>
</html>`),
    );
}
