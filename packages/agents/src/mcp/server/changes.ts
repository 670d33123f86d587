import { createHash } from "node:crypto";
import type { ToolDefinition } from "../../tools/types.js";

const SHORTEST_REST_MS = 1000;
/** A large toolbox is read less often, so that watching takes a fiftieth of the time at most. */
const REST_PER_MS_OF_READING = 50;

/**
 * Notices when the list of tools is no longer what a client was given. It reads the list again
 * where it might have watched files: the list also depends on approvals, which are kept elsewhere,
 * and the toolbox may not exist yet.
 */
export class Changes {
  readonly #listeners = new Set<() => void>();
  #fingerprint?: string;
  #timer?: NodeJS.Timeout;
  #stopped = false;

  constructor(private readonly list: () => Promise<ToolDefinition[]>) {}

  /** Returns the way to unsubscribe. */
  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** The tools as they are now. Watching begins with the first call. */
  async read(): Promise<ToolDefinition[]> {
    const start = performance.now();
    try {
      const tools = await this.list();
      this.#compare(tools);
      return tools;
    } finally {
      this.#lookAgainIn((performance.now() - start) * REST_PER_MS_OF_READING);
    }
  }

  /** A toolbox that cannot be read is reported to whoever lists it next. */
  async look(): Promise<void> {
    await this.read().catch(() => {});
  }

  stop(): void {
    this.#stopped = true;
    clearTimeout(this.#timer);
  }

  #compare(tools: ToolDefinition[]): void {
    const before = this.#fingerprint;
    this.#fingerprint = createHash("sha256").update(JSON.stringify(tools)).digest("hex");
    if (before === undefined || before === this.#fingerprint) return;
    for (const listener of this.#listeners) listener();
  }

  #lookAgainIn(ms: number): void {
    clearTimeout(this.#timer);
    if (this.#stopped) return;
    this.#timer = setTimeout(() => this.look(), Math.max(SHORTEST_REST_MS, ms)).unref();
  }
}
