// Notes on placeholders that are in no request, key or program, where nothing else would tell of them.
import { type EffectCall, own } from "#core";
import type { Scope } from "../operation.js";
import { noteUnswapped } from "./places.js";
import { vaultOf } from "./vault.js";

/** No permission opens these to a secret. */
const DEAD_ENDS: Record<string, string> = {
  "fs.writeFile": "a file",
  "fs.writeFiles": "a file",
  "llm.llm": "a prompt",
  "tools.call": "a request to another tool",
};

export async function noteDeadEnd(call: EffectCall, scope: Scope): Promise<void> {
  const { grant } = scope;
  const where = own(DEAD_ENDS, call.operation);
  const text = where && JSON.stringify(call.args);
  if (!text?.includes("toolkiln-secret-")) return;
  await vaultOf(scope).reissue(call.signal);
  for (const { name } of vaultOf(scope).mentionedIn(text))
    grant.note?.(
      `${grant.tool} put the secret ${name} in ${where}, where it always stays a placeholder.`,
    );
}

/** The tool's own URL parser refuses a bare placeholder, so only the run's error shows it. */
export function noteBadAddress(message: string, scope: Scope): void {
  if (!message.includes("Invalid URL")) return;
  const rule = "Its value must be a whole https address.";
  for (const { name } of vaultOf(scope).mentionedIn(message))
    noteUnswapped(scope.grant, name, "url", "an address", rule);
}

/** A package that parses or hashes a key in its own code gets the placeholder, and the host never hears of it. */
export function noteUnusedKeys(scope: Scope): void {
  const { tool, permissions, issued, note } = scope.grant;
  if (!permissions.secretsIn) return;
  const { held, keys } = vaultOf(scope);
  for (const { name, hosts } of held) {
    const isOnlyKey =
      hosts.length === 0 && own(permissions.secretsIn, name)?.join() === "signature";
    // A resumed run may have signed before it paused.
    if (isOnlyKey && !keys.has(name) && !issued?.includes(name))
      note?.(
        `${tool} read the secret ${name}, and never signed or verified with it. Code that parses or hashes it gets only a placeholder. Make a key with secretKey("${name}", algorithm) from "std:env", and give that to crypto.subtle or to a package that takes a CryptoKey.`,
      );
  }
}
