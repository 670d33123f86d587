import type { Tenant } from "./tenant.js";

/** The runs that want a worker. Those that want the same stand in one line, and lines take turns. */
export class Queue {
  /** The line that has waited longest for a turn is the first. */
  private readonly lines = new Map<string, Set<Tenant>>();
  private readonly keys = new Map<Tenant, string>();

  get size(): number {
    return this.keys.size;
  }

  add(tenant: Tenant): void {
    const { toolbox, timeZone, maxWorkers, depth, alone } = tenant;
    const key = `${maxWorkers} ${depth} ${alone} ${timeZone} ${toolbox}`;
    this.lines.set(key, (this.lines.get(key) ?? new Set()).add(tenant));
    this.keys.set(tenant, key);
  }

  /** If it has been `served`, its line goes to the back. */
  remove(tenant: Tenant, served = false): void {
    const key = this.keys.get(tenant) ?? "";
    const line = this.lines.get(key);
    this.keys.delete(tenant);
    line?.delete(tenant);
    if (served || !line?.size) this.lines.delete(key);
    if (line?.size) this.lines.set(key, line);
  }

  /** The first of each line, in turn. A line that is served meanwhile comes round again. */
  *heads(): Generator<Tenant> {
    for (const [head] of this.lines.values()) yield head as Tenant;
  }
}
