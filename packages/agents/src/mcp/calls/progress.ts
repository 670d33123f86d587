import type { ServerContext } from "@modelcontextprotocol/server";
import type { ToolkilnEvent } from "#core";
import { oneLine } from "#toolkiln";
import { head } from "../../clip.js";

/** Only the latest news is sent, this often, so that a tool which logs in a loop floods nobody. */
const TICK_MS = 200;
/** Many clients give up on a call after 60 seconds of silence. */
const HEARTBEAT_MS = 5000;
const LONGEST_MESSAGE = 200;

/** Reports on one request, if its client asked for that. */
export class ProgressNotifier {
  readonly #timer?: NodeJS.Timeout;
  #news?: string;
  #sent = 0;
  #quietSince = performance.now();

  constructor(private readonly context: ServerContext) {
    const token = context.mcpReq._meta?.progressToken;
    if (token !== undefined) this.#timer = setInterval(() => this.#tick(token), TICK_MS);
  }

  show(event: ToolkilnEvent): void {
    if (event.type === "log") this.#news = event.text;
    if (event.type === "step") this.#news = `${event.name}: ${event.step}`;
  }

  stop(): void {
    clearInterval(this.#timer);
  }

  #tick(progressToken: string | number): void {
    if (this.#news === undefined && performance.now() - this.#quietSince < HEARTBEAT_MS) return;
    const message = oneLine(head(this.#news ?? "Still working", LONGEST_MESSAGE));
    this.#news = undefined;
    this.#quietSince = performance.now();
    const params = { progressToken, progress: ++this.#sent, message };
    // If the client has gone, the request's signal says so.
    this.context.mcpReq.notify({ method: "notifications/progress", params }).catch(() => {});
  }
}
