import { isUtf8 } from "node:buffer";
import {
  cutText,
  type Did,
  type EffectCall,
  excerpt,
  isRecord,
  type Json,
  plural,
  shellWord,
  type ToolEffect,
} from "#core";

const LONGEST = 300;
const READS = ["readFile", "list", "stat", "glob", "grep"];

/** The arguments are the tool's, and may be anything if the effect was refused for them. */
type Args = Record<string, unknown>;

/** An effect in brief: one entry, or one for each file of a `writeFiles`. */
export function didOf({ operation: name, args: given }: EffectCall): Did[] {
  const args: Args = isRecord(given) ? given : {};
  const [family, operation = name] = name.split(".");
  const did = (effect: ToolEffect, target: unknown, sent?: unknown): Did => ({
    effect,
    operation,
    target: gist(target),
    ...(sent !== undefined && sent !== null && { sent: gist(sent) }),
  });
  const written = ({ path, text, base64 }: Args): Did =>
    did("std::write", path, text ?? decoded(base64));

  switch (family) {
    case "fetch":
      return [
        {
          ...did("std::fetch", args.url, decoded(args.body)),
          operation: gist(args.method).toUpperCase(),
        },
      ];
    case "fs":
      if (READS.includes(operation))
        return [did("std::read", args.path ?? args.patterns ?? args.dir)];
      if (Array.isArray(args.files)) return args.files.filter(isRecord).map(written);
      return [
        "from" in args
          ? did("std::write", args.from, args.to)
          : written({ path: args.dir, ...args }),
      ];
    case "shell": {
      const words = [args.program, args.args ?? []].flat().map((word) => shellWord(gist(word)));
      return [did("std::exec", words.join(" "), Object(args.options).stdin)];
    }
    case "llm":
      return [did("std::llm", args.prompt ?? args.texts)];
    case "tools":
      return [did("std::call", args.name, args.request)];
    default:
      return [did(operation === "secret" ? "std::secret" : "std::env", args.name)];
  }
}

/** The part of a reply that tells what the tool had to deal with. */
export function gistOfReply({ operation }: EffectCall, reply: Json): string | undefined {
  const { status, exitCode, timedOut }: Args = Object(reply);
  if (operation === "fetch") return String(status);
  if (operation === "shell.exec") return timedOut ? "timed out" : `exit ${exitCode}`;
  return ["llm.llm", "tools.call"].includes(operation) ? gist(reply) : undefined;
}

export function gist(value: unknown): string {
  return typeof value === "string" ? cutText(value, LONGEST) : excerpt(value, LONGEST);
}

function decoded(base64: unknown): string | undefined {
  if (typeof base64 !== "string") return undefined;
  const bytes = Buffer.from(base64, "base64");
  return isUtf8(bytes) ? bytes.toString() : plural(bytes.length, "byte");
}
