import { type Decision, Failure, type Interrupt, type Json, permits, sameJson } from "#core";
import type { Staging } from "#store";
import type { Brief } from "../build/brief.js";
import { type Host, rejected } from "../host/host.js";
import type { Submission } from "../save/proposal.js";
import type { Progress } from "./record.js";
import { StagedFiles } from "./staged-files.js";

/** The pause that a call continues, and the decision that it was given. */
export interface Resumption {
  id: string;
  staging: Staging;
  shown: Interrupt;
  decision: Decision;
}

/** The part of an interrupt's data that a decision is about. */
const DECIDED = [
  "name",
  "question",
  "purpose",
  "source",
  "effects",
  "permissions",
  "limits",
  "packages",
  "digest",
  "reach",
];

const STALE = "The draft is not what was shown, so the decision was not applied. ";

/** A tool on its way into the toolbox: its staging folder, and the pause that can outlive the call. */
export class Workpiece {
  /** The id under which this draft is on record, if it is. */
  id: string | undefined;
  published = false;
  readonly files: StagedFiles;
  private submission?: Submission;

  constructor(
    readonly host: Host,
    public brief: Brief,
    private resumption?: Resumption,
  ) {
    this.id = resumption?.id;
    this.files = new StagedFiles(host, brief.name, resumption?.staging);
  }

  /** Makes this the draft that gets staged, paused or published. */
  set(submission: Submission): void {
    this.submission = submission;
  }

  /** Brings the staging folder up to date. */
  stage(): Promise<Staging> {
    return this.files.write(this.submission);
  }

  /**
   * Raises an interrupt that can pause, and returns the approval's value. Throws `rejected`, or
   * `paused` once `progress` is on disk. With `durable`, it is on disk before anyone is asked, so
   * that a draft which was paid for survives an abort or a crash while a person thinks.
   */
  async decide(
    interrupt: Interrupt,
    progress: Progress,
    { durable = false } = {},
  ): Promise<unknown> {
    const { shown, decision: given } = this.resumption ?? {};
    this.resumption = undefined;
    const answered = shown && isSameQuestion(shown, interrupt);
    const recordFirst = durable && !answered;
    if (recordFirst) await this.record(interrupt, progress);

    const decision = await this.host.ask(interrupt, { first: answered ? () => given : undefined });
    if (decision.type === "reject") throw rejected(interrupt, decision);
    if (permits(decision, interrupt))
      return decision.type === "approve" ? decision.value : undefined;

    const id = recordFirst && this.id ? this.id : await this.record(interrupt, progress);
    const stale = given?.type === "approve" && !answered;
    throw paused(id, interrupt, stale ? STALE : "");
  }

  /** Pauses without asking anyone. */
  async pause(interrupt: Interrupt, progress: Progress, reason: string): Promise<never> {
    throw paused(await this.record(interrupt, progress), interrupt, `${reason} `);
  }

  /** Puts the draft on record as waiting at this interrupt, and returns its new id. */
  async record(interrupt: Interrupt, progress: Progress): Promise<string> {
    const staging = await this.stage();
    const { calls, reach } = this.submission?.candidate.manifest ??
      this.brief.known ?? { calls: {}, reach: {} };
    const state = { ...progress, brief: { ...this.brief, known: { calls, reach } } };
    this.id = await staging.hold(
      JSON.parse(JSON.stringify({ interrupt, state })) as { interrupt: Json; state: Json },
    );
    return this.id;
  }
}

function isSameQuestion(shown: Interrupt, now: Interrupt): boolean {
  const subject = ({ effect, data }: Interrupt): unknown => [
    effect,
    DECIDED.map((key) => Reflect.get(data, key)),
  ];
  return sameJson(subject(shown), subject(now));
}

function paused(id: string, interrupt: Interrupt, preface: string): Failure {
  const next = `Give it with \`toolkiln review ${id}\`, or with resumeDraft.`;
  const message = `${preface}Waiting for a decision (${interrupt.message}). ${next}`;
  return new Failure("paused", message, { id, interrupt });
}
