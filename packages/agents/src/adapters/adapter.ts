import type { CallOptions } from "../tools/types.js";

/** A toolbox in one provider's format. */
export interface Adapter<Definition, Reply, Answer> {
  /** For the request's `tools`. Ask again each turn, and newly saved tools are there. */
  tools(options?: CallOptions): Promise<Definition[]>;
  /**
   * Runs the calls in a reply, all at once, and gives what to add to the conversation after that
   * reply. It is empty when the model called nothing.
   */
  answer(reply: Reply, options?: CallOptions): Promise<Answer[]>;
}
