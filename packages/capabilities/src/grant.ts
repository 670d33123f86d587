import type {
  Budget,
  Decision,
  EffectCall,
  EmbedModel,
  Interrupt,
  Json,
  Lookup,
  Model,
  Permissions,
} from "#core";
import type { StandIn } from "./sealed/stand-in.js";

/** All that one run of a tool is given: its ceiling, and the host's services. */
export interface Grant {
  tool: string;
  digest: string;
  /** The tools that called it, outermost first. */
  callers: string[];
  permissions: Permissions;
  /**
   * Each `allow` in force. The caller has checked that they cover `permissions`; but a host that one
   * of them covers only by `"*"` must also turn out to have a public address.
   */
  allow?: readonly Permissions[];
  /** The code is not approved, so every effect's fallback is `"deny"`. */
  draft: boolean;
  /** Set in a sealed run. Once an effect has passed every check, this answers in the world's place. */
  standIn?: StandIn;
  /** `defaulted`: nobody chose it; it is the current folder. */
  workspace: { path: string; defaulted: boolean };
  /** Absolute paths that no tool may write: the toolbox, `home`, the policy file. */
  protect: string[];
  /** Runs `step` while no other process is running one, so that two cannot both pass one `ifHash`. */
  withWriteLock?(step: () => void, signal: AbortSignal): Promise<void>;
  /** Default: `process.env`. */
  secrets?: Lookup;
  /** Default: `process.env`. */
  env?: Lookup;
  /** For the lookups. */
  context?: unknown;
  /** Consults the handlers. */
  ask(interrupt: Interrupt, signal: AbortSignal): Promise<Decision>;
  budget: Budget;
  model(): Promise<Model>;
  embedModel(): Promise<EmbedModel | undefined>;
  /** What a tool that is about to be called is. Throws if it may not be called. */
  callee(name: string): Promise<{ external: boolean; readOnly: boolean }>;
  /** Runs that tool, and throws if it fails. */
  call(name: string, request: Json, call: EffectCall): Promise<Json>;
}
