import { isFailure, untilAborted } from "#core";
import type { Grant } from "./grant.js";
import type { Scope } from "./operation.js";
import type { Mask } from "./preview-text.js";
import { Echoes } from "./secrets/echoes.js";
import { lookUp } from "./secrets/lookup.js";

/** Makes bodies and diffs, if anyone could read them. */
export function previewer(grant: Grant): Scope["preview"] {
  let masking: Promise<Mask> | undefined;
  return async ({ signal }, describe) => {
    if (grant.standIn || (grant.unattended && !grant.durable)) return undefined;
    masking ??= maskFor(grant);
    const mask = await untilAborted(masking, signal);
    try {
      return await describe(mask);
    } catch (thrown) {
      // The fault stays here, as it could tell the tool about a file that it may not read.
      const cause = isFailure(thrown, "too_large")
        ? "it holds a secret too often"
        : "it could not be read";
      return `[Cannot be shown: ${cause}]`;
    }
  };
}

/** Not with the vault's placeholders, which are random: the same state must give the same text. */
async function maskFor(grant: Grant): Promise<Mask> {
  const echoes = new Echoes();
  const withLf = (text: string): string => text.replaceAll("\r\n", "\n");
  for (const name of Object.keys(grant.permissions.secrets ?? {})) {
    const value = await lookUp(grant, "secrets", name).catch(() => undefined);
    if (value) echoes.add(withLf(value), `[secret ${name}]`);
  }
  return (text) => echoes.hide(withLf(text));
}
