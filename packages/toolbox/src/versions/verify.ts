import {
  attempt,
  CODE_FILES,
  Failure,
  type Manifest,
  type Options,
  parseLimits,
  parseName,
  type Result,
  sameJson,
  type ToolEntry,
} from "#core";
import { loadTool, type StoredTool } from "#store";
import { entryOf } from "../catalog/list.js";
import { Host } from "../host/host.js";
import { howToApprove } from "../run/granted.js";

/**
 * Proves that a tool's bundle, schemas and permissions are what its impl.ts builds into. It writes
 * nothing, runs nothing and needs no approval, so it suits CI.
 */
export function verifyTool(name: string, options?: Options): Promise<Result<ToolEntry>> {
  return attempt(async () => {
    const host = new Host(options);
    const tool = await loadTool(host.root, parseName(name));
    // meta.json does not say whether its request type was given or was read from the source.
    const asGiven = await differences(host, tool, tool.meta.request);
    if (asGiven.length === 0 || (await differences(host, tool, undefined)).length === 0)
      return entryOf(host, tool);

    const reason = `${asGiven.join(", ")} did not come from its impl.ts`;
    const message = `${name} fails verification: ${reason}, or not with these versions of Toolkiln and its packages. ${howToApprove(host, name)}`;
    throw new Failure("broken", message, { name, reason });
  });
}

async function differences(
  host: Host,
  { name, meta, files }: StoredTool,
  request: string | undefined,
): Promise<string[]> {
  const { compileTool } = await import("#compiler");
  const {
    files: rebuilt,
    random: _,
    ...compiled
  } = await compileTool({
    name,
    source: files["impl.ts"],
    request,
    limits: parseLimits(meta),
    packageRoot: host.root,
    schemasOf: async () => meta.calls,
  });
  const fields = ["docstring", ...Object.keys(compiled)] as (keyof typeof compiled &
    keyof Manifest)[];
  return [
    ...CODE_FILES.filter((file) => rebuilt[file] !== files[file]),
    ...[...new Set(fields)]
      .filter((field) => !sameJson(compiled[field], meta[field]))
      .map((field) => `${field} in meta.json`),
  ];
}
