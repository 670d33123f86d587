import { lstatSync } from "node:fs";
import pLimit from "p-limit";
import { type EffectCall, invalidArgument, type Json, throwIfAborted, untilAborted } from "#core";
import {
  asCount,
  asFlag,
  asList,
  asRecord,
  asText,
  type Operation,
  optional,
  perRun,
  type Scope,
} from "../../operation.js";
import { reading } from "../boundary/admit.js";
import { asPath } from "../boundary/boundary.js";
import { requireVisible } from "../read/entries.js";
import type { LineQuery } from "./query.js";
import { searchInThread } from "./thread.js";

const UNLIMITED = Number.POSITIVE_INFINITY;

/** A run has one thread at a time, and closes only when that of an aborted search has ended. */
const turnOf = perRun((scope) => {
  const turn = pLimit(1);
  scope.onClose(() => turn(() => {}));
  return turn;
});

export const glob: Operation = async (call, scope) => {
  const args = asRecord("The arguments", call.args);
  return search(call, scope, args, asGlobs("patterns", args.patterns));
};

export const grep: Operation = async (call, scope) => {
  const args = asRecord("The arguments", call.args);
  return search(call, scope, args, optional("glob", args.glob, asGlobs) ?? ["**"], {
    patterns: asPatterns("patterns", args.patterns),
    literal: optional("literal", args.literal, asFlag) ?? false,
    ignoreCase: optional("ignoreCase", args.ignoreCase, asFlag) ?? false,
    context: optional("context", args.context, asCount) ?? 0,
    width: optional("width", args.width, asCount) ?? UNLIMITED,
  });
};

function search(
  call: EffectCall,
  scope: Scope,
  args: Record<string, unknown>,
  globs: string[],
  lines?: LineQuery,
): Promise<Json> {
  const dir = optional("dir", args.dir, asPath) ?? ".";
  const gitignore = optional("gitignore", args.gitignore, asFlag) ?? true;
  const limit = optional("limit", args.limit, asCount) ?? UNLIMITED;
  const { read = [] } = scope.grant.permissions;

  return reading(call, scope, dir, { verb: "search", asFolder: true }, (place, boundary) => {
    const found = turnOf(scope)(async () => {
      await call.reserve(0);
      throwIfAborted(call.signal);
      boundary.confirm(place);
      requireVisible(place);
      // A missing folder is an error, and not a search that finds nothing.
      lstatSync(place.real);
      const { names: start, shown } = place;
      const { workspace } = boundary;
      const alone = scope.grant.standIn !== undefined;
      const selection = { workspace, read, start, shown, globs, gitignore, alone };
      return searchInThread({ selection, lines, limit }, call.signal);
    });
    return untilAborted(found, call.signal);
  });
}

function asPatterns(name: string, given: unknown): string[] {
  return Array.isArray(given) ? asList(name, given, asText) : [asText(name, given)];
}

function asGlobs(name: string, given: unknown): string[] {
  const globs = asPatterns(name, given);
  const bad = globs.find((text) => /^!?(\/|$)|(^!?|\/)\.\.(\/|$)/.test(text));
  if (bad === undefined) return globs;
  throw invalidArgument(name, 'a glob inside the folder searched, such as "src/**/*.ts"', bad);
}
