import { existsSync } from "node:fs";
import { join } from "node:path";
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
export function findExternal(host: Host, name: string): ExternalTool | undefined {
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
  if (existsSync(join(host.root, name, "meta.json"))) throw nameTaken(name);
  return tool;
}

export function nameTaken(name: string): Failure {
  const message = `A saved tool and an external one cannot both be named ${name}. Rename one of them.`;
  return new Failure("exists", message, { name });
}
