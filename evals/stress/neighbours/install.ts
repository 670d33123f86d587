import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { unwrap } from "#core";
import { ACCEPT, type Site } from "../rig/site.js";
import { type BadTool, LARGE_FILE } from "./bad.js";

/** Saves the tools, whose `post` reaches the server at `origin`, and the file that some read. */
export async function install(
  { toolbox, place }: Site,
  origin: string,
  tools: Record<string, Pick<BadTool, "body" | "limits">>,
): Promise<void> {
  writeFileSync(join(place.workspace, LARGE_FILE.name), "x".repeat(LARGE_FILE.bytes));
  for (const [name, { body, limits }] of Object.entries(tools)) {
    const source = sourceOf(body, origin);
    unwrap(
      await toolbox.writeTool({ name, purpose: "Has neighbours.", source, ...limits, ...ACCEPT }),
    );
  }
}

/** A tool gets only what its body uses, because a pure tool's run may take another path. */
function sourceOf(body: string, origin: string): string {
  const poster = `const post = async (body: string) =>
    (await fetch("${origin}/" + id, { method: "POST", body })).text();`;
  const uses = [
    { name: "post", permissions: { net: [new URL(origin).host] } },
    { name: "env", module: "std:env", permissions: { env: ["REGION"] } },
    { name: "stat", module: "std:fs", permissions: { read: ["."] } },
    { name: "readFile", module: "std:fs", permissions: { read: ["."] } },
    { name: "call", module: "std:tools", permissions: { tools: ["posts"] } },
  ].filter(({ name }) => body.includes(`${name}(`));
  const imports = uses.map(({ name, module }) => module && `import { ${name} } from "${module}";`);
  const permissions = Object.assign({}, ...uses.map((use) => use.permissions));
  return `${imports.join("\n")}
export type Request = { id: string };
export const permissions = ${JSON.stringify(permissions)};
export async function run({ id }: Request): Promise<unknown> {
  ${body.includes("post(") ? poster : ""}
  ${body}
}`;
}
