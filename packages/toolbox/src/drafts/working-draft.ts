import {
  type Decision,
  Failure,
  type Interrupt,
  isFailure,
  isHandlerFault,
  isPause,
  newPause,
  type Pause,
  paused,
  permits,
  sameJson,
} from "#core";
import type { HeldDraft } from "#store";
import type { Brief } from "../build/brief.js";
import { type Host, rejected } from "../host/host.js";
import type { DraftCall } from "./record.js";
import { StagedFiles, type Submission } from "./staged-files.js";

/** The part of an interrupt's data that a decision is about. */
const DECIDED =
  "name question purpose source effects permissions limits packages digest reach".split(" ");

const STALE = "The draft is not what was shown, so the decision was not applied. ";

/** A tool on its way into the toolbox: its files, and the pause that can outlive the call. */
export class WorkingDraft {
  /** What is on record, if anything is. */
  pause?: Pause;
  /** How it has ended, if it has. */
  fate?: "published" | "rejected";
  /** What gets staged, paused or published. */
  submission?: Submission;
  readonly files: StagedFiles;
  /** The answer to `pause` that this call was resumed with, until it is used. */
  private given?: Decision;

  constructor(
    readonly host: Host,
    public brief: Brief,
    resumed?: { pause: Pause; held: HeldDraft; decision: Decision },
  ) {
    this.pause = resumed?.pause;
    this.given = resumed?.decision;
    this.files = new StagedFiles(host, brief.name, resumed?.held);
  }

  /** Brings the stored files up to date. */
  stage(): Promise<HeldDraft> {
    return this.files.write(this.submission);
  }

  /**
   * Raises an interrupt that can pause, and returns the approval's value. Throws `rejected`, or
   * `paused` once `call` is on record. With `durable`, it is on record before anyone is asked, so
   * that a draft which was paid for survives an abort or a crash while a person thinks.
   */
  async decide(interrupt: Interrupt, call: DraftCall, { durable = false } = {}): Promise<unknown> {
    const { given, pause } = this;
    this.given = undefined;
    const answered = given && pause && isSameQuestion(pause.interrupt, interrupt);
    const recorded = durable && !answered ? await this.record(interrupt, call) : undefined;

    const heard = await this.host.ask(interrupt, undefined, answered ? () => given : undefined);
    const decision = answered && given.type === "approve" && isPause(heard) ? given : heard;
    if (decision.type === "reject" && !isPause(decision)) {
      if (!isHandlerFault(decision)) this.fate = "rejected";
      else if (call.kind === "design" && !recorded && !answered) await this.record(interrupt, call);
      if (this.fate) await this.audit("reject", decision.reason);
      throw rejected(interrupt, decision);
    }
    const asksMore =
      decision.type === "approve" && decision.value !== undefined && decision.value !== "accept";
    if (decision.type === "approve" && interrupt.effect === "std::question")
      await this.audit("answer", interrupt.message);
    else if (asksMore) await this.audit("answer", "feedback or examples for a draft");
    if (permits(decision, interrupt))
      return decision.type === "approve" ? decision.value : undefined;

    const stale = given?.type === "approve" && !answered;
    throw paused(recorded ?? (await this.record(interrupt, call)), stale ? STALE : "");
  }

  private audit(action: "reject" | "answer", note?: string): Promise<void> {
    return this.host.audit({
      action,
      name: this.brief.name,
      digest: this.submission?.candidate.digest,
      note,
    });
  }

  /** Puts the draft on record as waiting at this interrupt, under a new id. */
  async record(interrupt: Interrupt, { kind, ...call }: DraftCall): Promise<Pause> {
    const held = await this.stage().catch((thrown: unknown) => {
      if (kind !== "design" || !isFailure(thrown, "rejected")) throw thrown;
      // The source was paid for, and is nowhere else.
      const source = this.submission?.proposal.source;
      throw new Failure("rejected", thrown.message, { ...thrown.details, source });
    });
    const { calls = {}, reach = {} } =
      this.submission?.candidate.manifest ?? this.brief.known ?? {};
    const state = { ...call, brief: { ...this.brief, known: { calls, reach } } };
    const pause = newPause(this.brief.name, { kind, interrupt, state });
    await held.hold(pause);
    this.pause = pause;
    return pause;
  }
}

function isSameQuestion(shown: Interrupt, now: Interrupt): boolean {
  const subject = ({ effect, data }: Interrupt): unknown => [
    effect,
    DECIDED.map((key) => Reflect.get(data, key)),
  ];
  return sameJson(subject(shown), subject(now));
}
