import type { Options } from "#core";
import type { Candidate } from "../build/candidate.js";
import { Host } from "../host/host.js";

/**
 * A host that sees some candidates as if they were saved. A caller that is built with it gets the
 * digest that it will have once its callees are in, so all of them can be shown before any is saved.
 */
export class Rehearsal extends Host {
  readonly candidates = new Map<string, Candidate>();
  /** The names of the tools that have been looked up. */
  readonly called = new Set<string>();

  constructor(options: Options) {
    super(options);
    const { tools } = this.store;
    this.store.tools = {
      ...tools,
      load: async (name) => {
        this.called.add(name);
        const candidate = this.candidates.get(name);
        if (!candidate) return tools.load(name);
        const { dir, read, meta } = await tools.scan(name);
        const { manifest, digest, files } = candidate;
        return { name, dir, read, files, meta: { ...meta, ...manifest, digest } };
      },
    };
  }
}
