import {
  approve,
  type Behaviour,
  type Did,
  type Does,
  type EffectCall,
  type EffectLayer,
  Failure,
  formatBytes,
  type Given,
  isRecord,
  type Json,
  MAX,
  messageOf,
} from "#core";
import type { Grant } from "../grant.js";
import { Answers } from "./answers.js";
import { brief, briefOf, briefReply } from "./did.js";
import { departures } from "./does.js";
import { SealedWorkspace } from "./workspace.js";

const MOST_DID = 500;
/** A tool that retries for ever is stopped, as its case has failed already. */
const MOST_UNANSWERED = 20;
/** What a tool sends is kept, in memory or on disk, and nobody has approved that tool. */
const MOST_SENT = MAX.payloadBytes;

/** All that a sealed run and its callees can reach, and what they did to it. Close it when done. */
export class SealedWorld {
  readonly answers: Answers;
  private readonly workspace: SealedWorkspace;
  private readonly did: Did[] = [];
  private effects = 0;
  private sent = 0;
  private runs = 0;
  /** The tools that are being called, innermost last. A sealed run has one effect at a time. */
  private readonly callees: string[] = [];
  /** A fault of the case or the host, which says nothing about the tool. */
  private fault?: Failure;

  constructor(
    private readonly given: Given,
    private readonly now: string,
  ) {
    this.answers = new Answers(given);
    this.workspace = new SealedWorkspace(given.files ?? {});
  }

  /** Each run has a seed of its own, or a tool that is called twice would repeat its ids. */
  nextSeed(): string {
    return `${this.runs++} ${this.given.seed ?? ""}`;
  }

  /** The same permissions, over this world in place of the host's, with nobody to ask. */
  seal(grant: Grant): Grant {
    return {
      ...grant,
      standIn: this.answers,
      workspace: { path: this.workspace.path, defaulted: false },
      protect: [],
      withWriteLock: undefined,
      env: this.given.env ?? {},
      secrets: (name) => `the sealed value of ${name}`,
      ask: async () => approve(),
    };
  }

  /** Writes each effect down, with what came of it. */
  readonly layer: EffectLayer = async (call, next) => {
    this.admit(call);
    const by = this.callees.at(-1);
    const entries = briefOf(call).map((entry): Did => ({ ...entry, ...(by && { by }) }));
    const note = (more: Partial<Did>): void => {
      for (const entry of entries) Object.assign(entry, more);
    };
    this.effects += entries.length;
    this.did.push(...entries.slice(0, MOST_DID - this.did.length));

    const callee = call.operation === "tools.call" && entries[0]?.target;
    if (callee) this.callees.push(callee);
    try {
      const reply = await next(call);
      const said = briefReply(call, reply);
      if (said !== undefined) note({ reply: said });
      return call.operation === "fs.stat" ? this.pinned(reply) : reply;
    } catch (thrown) {
      note({ error: brief(messageOf(thrown)) });
      const stuck = this.answers.unanswered.length >= MOST_UNANSWERED;
      if (stuck && thrown instanceof Failure) call.stop(thrown);
      throw thrown;
    } finally {
      if (callee) this.callees.pop();
    }
  };

  /** What the run did, and where that is not what the case says. */
  observe(does: Does = {}): Omit<Behaviour, "actual"> {
    if (this.fault) throw this.fault;
    const { did, effects, answers, workspace } = this;
    const changed = departures(does, answers, workspace);
    return {
      did,
      ...(effects > did.length && { didMore: effects - did.length }),
      ...(answers.unanswered.length > 0 && { unanswered: [...new Set(answers.unanswered)] }),
      ...(Object.keys(changed).length > 0 && { changed }),
    };
  }

  close(): void {
    this.workspace.remove();
  }

  private admit({ operation, args, stop }: EffectCall): void {
    this.sent += JSON.stringify(args ?? null).length;
    if (this.sent > MOST_SENT) {
      const message = `A sealed case can write and send ${formatBytes(MOST_SENT)} in all. Test with less.`;
      const failure = new Failure("too_large", message, { what: "case", limit: MOST_SENT });
      stop(failure);
      throw failure;
    }
    try {
      if (/^(fs|shell)\./.test(operation)) this.workspace.make();
    } catch (thrown) {
      this.fault = thrown as Failure;
      throw thrown;
    }
  }

  /** A file's time and a folder's size would differ from run to run, and from disk to disk. */
  private pinned(stats: Json): Json {
    if (!isRecord(stats)) return stats;
    return { ...stats, modifiedAt: this.now, ...(stats.type !== "file" && { size: 0 }) };
  }
}
