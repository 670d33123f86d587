import {
  type ExternalTool,
  Failure,
  formatPath,
  invalidArgument,
  isRecord,
  own,
  parseName,
} from "#core";
import type { Host } from "./host.js";

/** The host's own tool of that name, if it has one. A name that is also saved means neither. */
export async function findExternal(host: Host, name: string): Promise<ExternalTool | undefined> {
  const tool = own(host.options.external, name);
  if (!tool) return undefined;
  parseName(name);
  if (
    typeof tool.description !== "string" ||
    !isRecord(tool.requestSchema) ||
    typeof tool.run !== "function"
  ) {
    const wanted = "{ description, requestSchema, run }";
    throw invalidArgument(formatPath("external", [name]), wanted, tool);
  }
  if (await host.store.tools.has(name)) throw nameTaken(name);
  return tool;
}

export function nameTaken(name: string): Failure {
  const message = `A saved tool and an external one cannot both be named ${name}. Rename one of them.`;
  return new Failure("exists", message, { name });
}
