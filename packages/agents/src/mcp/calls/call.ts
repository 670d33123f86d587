import type { CallToolResult, ElicitRequestFormParams } from "@modelcontextprotocol/server";
import type { ToolkilnEvent } from "#core";

export type Form = Pick<ElicitRequestFormParams, "message" | "requestedSchema">;

/** What a person filled in. It is `{ declined: true }` if they refused to, and empty with no answer. */
export type Reply = Record<string, unknown>;

/** The client, as the work of one call sees it. */
export interface Caller {
  signal: AbortSignal;
  /** Why no person can be asked through this client, if none can. */
  cannotAsk: string | undefined;
  /**
   * Puts a form to the person. One at a time: wait for each reply. If the client gives up on it,
   * the call is aborted, unless it `canPause`: it then gets an empty reply, and must ask no more.
   */
  ask(form: Form, canPause?: boolean): Promise<Reply>;
  tell(event: ToolkilnEvent): void;
}

export type Work = (caller: Caller) => Promise<CallToolResult>;

/**
 * One call of a tool. It runs once, from start to end, though it may take several requests to see
 * it through: while a person is being asked, it waits here.
 */
export class Call {
  /** Who hears of progress: the request that is attending to the call, if one is. */
  listener?: (event: ToolkilnEvent) => void;
  readonly #stop = new AbortController();
  readonly #result: Promise<CallToolResult>;
  #question?: { form: Form; canPause: boolean; resolve: (reply: Reply) => void };
  #onQuestion?: (form: Form) => void;

  constructor(
    readonly name: string,
    cannotAsk: string | undefined,
    work: Work,
  ) {
    this.#result = work({
      signal: this.#stop.signal,
      cannotAsk,
      ask: (form, canPause = false) => this.#ask(form, canPause),
      tell: (event) => this.listener?.(event),
    });
  }

  /** Waits until the call has ended, or needs a reply. */
  next(): Promise<{ result: CallToolResult } | { form: Form }> {
    const asked = new Promise<Form>((resolve) => {
      this.#onQuestion = resolve;
      if (this.#question) resolve(this.#question.form);
    });
    return Promise.race([
      this.#result.then((result) => ({ result })),
      asked.then((form) => ({ form })),
    ]);
  }

  reply(reply: Reply): void {
    this.#question?.resolve(reply);
    this.#question = undefined;
  }

  /** The client will not see the call through. Tells whether it pauses, and is not aborted. */
  giveUp(): boolean {
    const pauses = this.#question?.canPause ?? false;
    if (!pauses) this.#stop.abort();
    this.reply({});
    return pauses;
  }

  async #ask(form: Form, canPause: boolean): Promise<Reply> {
    if (this.#stop.signal.aborted) return {};
    return new Promise((resolve) => {
      this.#question = { form, canPause, resolve };
      this.#onQuestion?.(form);
    });
  }
}
