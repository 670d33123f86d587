import { createHmac, randomUUID } from "node:crypto";
import { badArgument, type Failure, own, untilAborted } from "#core";
import type { Grant } from "../grant.js";
import { perRun } from "../operation.js";
import { Echoes } from "./echoes.js";
import { lookUp } from "./lookup.js";

export interface Secret {
  name: string;
  value: string;
  /** The hosts that it may be sent to. */
  hosts: string[];
  /** What the tool holds instead. It needs no escaping, and unless the run is sealed, it is random. */
  placeholder: string;
}

/** The secrets of one run. */
class Vault {
  readonly echoes = new Echoes();
  private readonly lookups = new Map<string, Promise<Secret | undefined>>();
  private readonly issued = new Set<Secret>();

  constructor(private readonly grant: Grant) {}

  /** A secret's placeholder, which from now on can be swapped for its value. */
  async issue(name: string, signal: AbortSignal): Promise<string> {
    const secret = await untilAborted(this.find(name), signal);
    if (!secret) throw this.notSet(name);
    this.issued.add(secret);
    return secret.placeholder;
  }

  /** A resumed run holds placeholders from before, which it does not ask for again. */
  async reissue(signal: AbortSignal): Promise<void> {
    for (const name of this.grant.issued ?? []) await this.issue(name, signal);
  }

  /** The issued secrets whose placeholders are in the text. */
  mentionedIn(text: string): Secret[] {
    return [...this.issued].filter(({ placeholder }) => text.includes(placeholder));
  }

  /**
   * Hides declared secrets that the tool may not have asked for: a server can remember one from an
   * earlier run, and a variable can contain one. One that cannot be looked up is passed over.
   */
  async watchFor(wanted: (hosts: string[]) => boolean, signal: AbortSignal): Promise<void> {
    const declared = Object.entries(this.grant.permissions.secrets ?? {});
    const lookups = declared.filter(([, hosts]) => wanted(hosts)).map(([name]) => this.find(name));
    await untilAborted(Promise.allSettled(lookups), signal);
  }

  private find(name: string): Promise<Secret | undefined> {
    const lookup = this.lookups.get(name) ?? this.load(name);
    this.lookups.set(name, lookup);
    return lookup;
  }

  private async load(name: string): Promise<Secret | undefined> {
    const value = await lookUp(this.grant, "secrets", name);
    if (!value) return undefined;
    const { standIn, seed = randomUUID() } = this.grant;
    const mark = createHmac("sha256", seed).update(name).digest("hex").slice(0, 32);
    const placeholder = standIn ? sealedPlaceholder(name) : `toolkiln-secret-${mark}`;
    this.echoes.add(value, placeholder);
    return { name, value, hosts: own(this.grant.permissions.secrets, name) ?? [], placeholder };
  }

  private notSet(name: string): Failure {
    const { tool, secrets } = this.grant;
    const advice = secrets ? "Add it to the `secrets` option" : "Set that environment variable";
    const message = `${tool} needs the secret ${name}, which is missing or empty. ${advice}.`;
    return badArgument("secrets", message);
  }
}

export function sealedPlaceholder(name: string): string {
  return `toolkiln-secret-${name}-sealed`;
}

export const vaultOf = perRun(({ grant }) => new Vault(grant));
