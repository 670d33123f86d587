import { createHmac, randomUUID } from "node:crypto";
import { badArgument, type Failure, own, untilAborted } from "#core";
import type { Grant } from "../grant.js";
import { perRun } from "../operation.js";
import { opensPlace } from "../permissions/traits.js";
import { echoOf, splitAddress } from "./address.js";
import { Echoes } from "./echoes.js";
import { lookUp } from "./lookup.js";
import type { Found, Secret } from "./places.js";

/** The secrets of one run. */
class Vault {
  readonly echoes = new Echoes();
  /** The names of those that a key was made of, or that signed or verified. */
  readonly keys = new Set<string>();
  private readonly lookups = new Map<string, Promise<Found | undefined>>();
  private readonly issued = new Set<Secret>();

  constructor(private readonly grant: Grant) {}

  /** What the tool holds of a secret, which from now on can be swapped for its value. */
  async issue(name: string, signal: AbortSignal): Promise<string> {
    const { given, parts } = await this.require(name, signal);
    for (const part of parts) this.issued.add(part);
    return given;
  }

  /** Throws unless the secret is set. */
  async require(name: string, signal: AbortSignal): Promise<Found> {
    const found = await untilAborted(this.find(name), signal);
    if (!found) throw this.notSet(name);
    return found;
  }

  /** A resumed run holds placeholders from before, which it does not ask for again. */
  async reissue(signal: AbortSignal): Promise<void> {
    for (const name of this.grant.issued ?? []) await this.issue(name, signal);
  }

  /** The secrets that the tool has read. */
  get held(): Secret[] {
    return [...this.issued];
  }

  /** The issued secrets whose placeholders are in the text. */
  mentionedIn(text: string): Secret[] {
    return this.held.filter(({ placeholder }) => text.includes(placeholder));
  }

  /**
   * Hides declared secrets that the tool may not have asked for: a server can remember one from an
   * earlier run, and a variable can contain one. One that cannot be looked up is passed over.
   */
  async watchFor(
    wanted: (hosts: string[], name: string) => boolean,
    signal: AbortSignal,
  ): Promise<void> {
    const declared = Object.entries(this.grant.permissions.secrets ?? {});
    const lookups = declared
      .filter(([name, hosts]) => wanted(hosts, name))
      .map(([name]) => this.find(name));
    await untilAborted(Promise.allSettled(lookups), signal);
  }

  private find(name: string): Promise<Found | undefined> {
    const lookup = this.lookups.get(name) ?? this.load(name);
    this.lookups.set(name, lookup);
    return lookup;
  }

  private async load(name: string): Promise<Found | undefined> {
    const value = await lookUp(this.grant, "secrets", name);
    if (!value) return undefined;
    const { standIn, permissions, seed = randomUUID() } = this.grant;
    const placeholderFor = (label: string): string =>
      standIn
        ? sealedPlaceholder(label)
        : `toolkiln-secret-${createHmac("sha256", seed).update(label).digest("hex").slice(0, 32)}`;
    const hosts = own(permissions.secrets, name) ?? [];
    const secret = { name, value, hosts, placeholder: placeholderFor(name) };
    const address = opensPlace(permissions, name, "url") && splitAddress(secret, placeholderFor);
    const found = address || { value, given: secret.placeholder, parts: [secret] };
    this.echoes.add(value, found.given);
    for (const part of address ? address.parts : []) this.echoes.add(...echoOf(part));
    return found;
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
