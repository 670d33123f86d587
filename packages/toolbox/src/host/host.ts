import { join } from "node:path";
import {
  consult,
  type Decision,
  Failure,
  type Handler,
  type Interrupt,
  type Options,
  type Permissions,
  permits,
  type ToolkilnEvent,
  throwIfAborted,
} from "#core";
import { isApproved } from "#store";
import { expandPath } from "#system";
import { ceilingsOf, checkOptions } from "./options.js";

/** The host program's side of one call: where things are, who decides, and who is told. */
export class Host {
  /** The toolbox's folder. */
  readonly root: string;
  readonly home: string;
  readonly handlers: readonly Handler[];
  /** Each `allow` that applies. A tool must fit under all of them. */
  readonly ceilings: readonly Permissions[];

  constructor(readonly options: Options = {}) {
    checkOptions(options);
    throwIfAborted(options.signal);
    this.home = expandPath(options.home ?? (process.env.TOOLKILN_HOME || "~/.toolkiln"));
    this.root = expandPath(options.dir ?? (process.env.TOOLKILN_DIR || join(this.home, "tools")));
    this.handlers = [options.onInterrupt ?? []].flat();
    this.ceilings = ceilingsOf(options);
  }

  /** Puts an interrupt to the handlers. `first` is asked before them. */
  ask(
    interrupt: Interrupt,
    { signal = this.options.signal, first }: { signal?: AbortSignal; first?: Handler } = {},
  ): Promise<Decision> {
    const handlers = first ? [first, ...this.handlers] : this.handlers;
    return consult(handlers, { ...interrupt, context: this.options.context }, signal);
  }

  /** Raises an interrupt for a step that the call cannot do without. */
  async require(interrupt: Interrupt, signal?: AbortSignal): Promise<void> {
    const decision = await this.ask(interrupt, { signal });
    if (!permits(decision, interrupt)) throw rejected(interrupt, decision);
  }

  /** Raises an interrupt for bookkeeping, which is still due after an abort. */
  async consents(interrupt: Interrupt): Promise<boolean> {
    const decision = await consult(this.handlers, { ...interrupt, context: this.options.context });
    return permits(decision, interrupt);
  }

  emit(event: ToolkilnEvent): void {
    // A listener that throws or rejects must not undo the work that it is only watching.
    (async () => this.options.onEvent?.(event))().catch(() => {});
  }

  /** Whether this content was approved in `home`, or is trusted. */
  async approves(name: string, digest: string): Promise<boolean> {
    const { trust } = this.options;
    if (trust === true || (Array.isArray(trust) && trust.includes(digest))) return true;
    return isApproved(this.home, this.root, name, digest);
  }
}

export function rejected({ effect, message }: Interrupt, decision: Decision): Failure {
  const reason = decision.type === "reject" ? decision.reason : undefined;
  const text = `${message}: rejected${reason ? ` (${reason})` : ""}.`;
  return new Failure("rejected", text, reason ? { effect, reason } : { effect });
}
