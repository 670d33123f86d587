import { createRequire } from "node:module";

/** How Toolkiln introduces itself, as a server and as a client. */
export function identity(): { name: string; version: string } {
  const { name, version } = createRequire(import.meta.url)("toolkiln/package.json");
  return { name, version };
}
