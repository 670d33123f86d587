import { randomBytes } from "node:crypto";
import {
  attempt,
  DEFAULT_LIMITS,
  type EffectCall,
  type EffectLayer,
  type Json,
  newPauseId,
  pass,
  paused,
  type RecordLevel,
  type Result,
  type RunRecord,
  type RunStatus,
  writeJson,
} from "#core";
import { parseAs } from "#core/forms";
import type { Hold, JournalEntry, KeptCode, KeptLevel, RunChange, RunSetup } from "#store";
import type { Host } from "../host/host.js";
import { FULL_IF_FAILED, LEVEL, RECORD_LATER } from "../host/options.js";
import { Journal } from "./journal.js";
import type { KeptRun } from "./kept.js";
import { type Answer, Pauses } from "./pauses.js";
import { HiddenSecrets } from "./secrets.js";
import { Timeline } from "./timeline.js";
import { Writer } from "./writer.js";

const MOST_EFFECTS = 1000;

/** What a run is of, as it was asked for. */
export interface Subject extends Pick<RunRecord, "name" | "kind"> {
  request?: unknown;
  durable?: boolean;
  /** It has a journal whatever its level, for `kept`. */
  journalled?: boolean;
  /** Set if it goes on from its record. The outermost run also has its lease and a decision. */
  earlier?: KeptRun;
  resumption?: { hold: Hold; answer: Answer };
}

/** A run that is about to start. */
export interface Start extends Pick<RunSetup, "limits" | "permissions" | "workspace" | "protect"> {
  code?: KeptCode;
  version?: number;
  /** JSON text. */
  request: string;
  /** The dollars spent so far, and the lines that a call's tool has logged. */
  cost(): number;
  logsOf(call: number): string[] | undefined;
}

/** The record of one run, from its start to its end or its pause. */
export class Recording {
  readonly record: RunRecord;
  readonly writer: Writer;
  journal?: Journal;
  pauses?: Pauses;
  setup?: RunSetup;
  secrets?: HiddenSecrets;
  private readonly level: KeptLevel;
  private readonly timeline: Timeline;
  private readonly began: number;
  private start?: Start;
  /** The milliseconds of its time limit that it has used. */
  private spent: () => number;

  constructor(
    private readonly host: Host,
    id: string,
    readonly subject: Subject,
    private readonly parent?: Recording,
  ) {
    const { name, kind, durable = false, earlier, resumption } = subject;
    this.level = earlier?.setup.level ?? parent?.level ?? levelOf(host);
    this.record = {
      ...{
        id,
        name,
        kind,
        parent: parent?.record.id,
        by: parent?.record.by ?? host.options.by,
        durable,
      },
      ...{ startedAt: new Date().toISOString(), ms: 0, cost: 0, effects: [], effectCount: 0 },
      ...earlier?.record,
      ...{
        status: "running",
        replayable: false,
        endedAt: undefined,
        error: undefined,
        pause: undefined,
      },
    } as RunRecord;
    this.began = performance.now() - this.record.ms;
    this.spent = () => earlier?.spent ?? 0;
    this.timeline = new Timeline(
      () => Math.round((performance.now() - this.began) * 100) / 100,
      (effect) => host.emit({ type: "effect", name, runId: id, ...effect }),
    );
    const running = (): RunChange | undefined =>
      this.level === "off" || durable ? undefined : { id, record: this.record };
    this.writer =
      parent?.writer ??
      new Writer(host, id, running, resumption?.answer ?? { decision: pass() }, resumption?.hold);
    host.emit({
      type: "run_started",
      name,
      runId: id,
      ...(parent && { parent: parent.record.id }),
    });
  }

  /** Opens the journal, if the run has one, and gives the layers that its effects go through. */
  async open(start: Start): Promise<EffectLayer[]> {
    const { host, record, subject, level } = this;
    const { earlier, durable, journalled } = subject;
    this.start = start;
    Object.assign(record, { digest: start.code?.digest, version: start.version ?? record.version });
    if (!durable && !journalled && level !== "full" && level !== "failed")
      return [this.timeline.layer];

    const { limits, permissions, workspace, protect } = start;
    const seed = randomBytes(24).toString("base64url");
    this.setup = earlier?.setup ?? {
      level,
      seed,
      timeZone: "",
      limits,
      permissions,
      workspace,
      protect,
      ceilings: host.ceilings,
    };
    if (!durable) {
      this.journal = new Journal(record.name);
      return [this.journal.layer, this.timeline.layer];
    }

    const secrets = await this.hidden();
    const entries = earlier?.entries.map((entry) => secrets.reveal(entry));
    for (const { id, summary } of entries ?? [])
      if (summary) this.timeline.effects.set(id, summary);
    const save = (entry: JournalEntry, call: EffectCall): Promise<void> => this.save(entry, call);
    this.journal = new Journal(record.name, save, earlier?.tape, entries);
    this.pauses = new Pauses(host, this.journal, this.writer.answer, save);
    const whole = secrets.hide({ ...record, request: JSON.parse(start.request) });
    await this.writer.writeHeld({
      id: record.id,
      record: whole,
      setup: this.zoned(),
      code: start.code,
    });
    return [this.journal.layer, this.pauses.layer, this.timeline.layer];
  }

  /** Records how the run has ended or paused, and gives its result as its caller is to have it. */
  async close(ending: Result<Json>, cost: number, logs: string[]): Promise<Result<Json>> {
    const { host, record, parent, writer } = this;
    if (!parent) writer.close();
    const result = this.conclude(ending, cost, logs);
    const later = host.options[RECORD_LATER];
    const written = this.pauses
      ? await attempt(async () => writer.writeHeld(await this.lastChange()))
      : undefined;
    if (!written && this.level !== "off") {
      const write = async (): Promise<void> => writer.writeLast(await this.lastChange());
      await (later ? later(write) : write());
    }
    // A run that ended before it heard of its cancellation has its result all the same.
    const stands =
      !written || written.ok || (written.error.code === "aborted" && record.status !== "paused");
    const { name, id: runId, status, error, ms } = record;
    host.emit({ type: "run_ended", name, runId, status, error: error?.code, usage: { ms, cost } });
    return stands ? result : (written as Result<never>);
  }

  /** The run and its journal, with secrets hidden. */
  async kept(): Promise<KeptRun> {
    const secrets = await this.hidden();
    const { start, journal, subject } = this;
    const text = start?.request ?? writeJson(subject.request ?? {}, "request");
    const request = typeof text === "string" ? JSON.parse(text) : undefined;
    const replayable = Boolean(start?.code && journal && !journal.overflowed);
    const entries = [...(journal?.entries.values() ?? [])];
    return {
      record: secrets.hide({ ...this.record, request, replayable }),
      setup: this.zoned(),
      spent: this.spent(),
      code: start?.code,
      entries: entries.map((entry) => secrets.hide(this.completed(entry))),
      tape: journal?.tape ?? "",
    };
  }

  private conclude(ending: Result<Json>, cost: number, logs: string[]): Result<Json> {
    const { record, setup } = this;
    const effects = [...this.timeline.effects]
      .sort(([a], [b]) => a - b)
      .map(([, effect]) => effect);
    const status = statusOf(ending);
    Object.assign(record, { status, cost, logs, ms: performance.now() - this.began });
    Object.assign(record, { effects: effects.slice(0, MOST_EFFECTS), effectCount: effects.length });
    if (ending.ok || ending.error.code !== "paused") {
      const outcome = ending.ok ? { result: ending.value } : { error: ending.error };
      Object.assign(record, outcome, { endedAt: new Date().toISOString() });
      return ending;
    }
    if (this.parent || !setup) return ending;
    setup.waitingFor = ending.error.details.id;
    record.pause = { id: newPauseId(record.id), interrupt: ending.error.details.interrupt };
    return { ok: false, error: paused(record.pause).toError() };
  }

  private async lastChange(): Promise<RunChange> {
    const { record, level, pauses, journal } = this;
    const { id, status } = record;
    if (!pauses && level !== "full" && !(level === "failed" && status === "failed"))
      return { id, record };
    const { entries, tape, code, setup, record: whole } = await this.kept();
    const change = { id, record: whole, setup };
    if (!pauses || !journal) return whole.replayable ? { ...change, code, entries, tape } : change;
    const unsaved = {
      entries: entries.filter(({ state }) => state !== "done"),
      tape: journal.takeUnsavedTape(),
    };
    return {
      ...change,
      ...unsaved,
      spent: this.spending(),
      flush: true,
      settle: !this.parent && status !== "paused",
    };
  }

  private async save(entry: JournalEntry, call: EffectCall): Promise<void> {
    this.spent = call.spent;
    await this.writer.writeHeld({
      id: this.record.id,
      entries: [(this.secrets as HiddenSecrets).hide(this.completed(entry))],
      tape: this.journal?.takeUnsavedTape(),
      spent: this.spending(),
      flush: entry.state === "changing",
    });
  }

  private completed(entry: JournalEntry): JournalEntry {
    const logs = this.start?.logsOf(entry.id);
    return { ...entry, summary: this.timeline.effects.get(entry.id), ...(logs && { logs }) };
  }

  /** A callee spends its callers' time and money too. */
  private spending(): NonNullable<RunChange["spent"]> {
    const ms = Math.max(this.spent(), this.subject.earlier?.spent ?? 0);
    return [
      { id: this.record.id, ms, cost: this.start?.cost() ?? 0 },
      ...(this.parent?.spending() ?? []),
    ];
  }

  private async hidden(): Promise<HiddenSecrets> {
    const { permissions = {}, code } = this.start ?? {};
    this.secrets ??= await HiddenSecrets.of(this.host.options, permissions, code?.reach);
    return this.secrets;
  }

  /** Finding the system's zone takes a while, so it is left until the setup is written. */
  private zoned(): RunSetup {
    const workspace = { path: "", defaulted: true };
    this.setup ??= {
      level: this.level,
      seed: "",
      timeZone: "",
      limits: DEFAULT_LIMITS,
      permissions: {},
      workspace,
      protect: [],
      ceilings: [],
    };
    this.setup.timeZone ||= process.env.TZ || Intl.DateTimeFormat().resolvedOptions().timeZone;
    return this.setup;
  }
}

function levelOf({ options }: Host): KeptLevel {
  const { TOOLKILN_RECORD } = process.env;
  const chosen: RecordLevel | undefined =
    options.record ??
    (TOOLKILN_RECORD ? parseAs(LEVEL, TOOLKILN_RECORD, "$TOOLKILN_RECORD") : undefined);
  return chosen ?? (options[FULL_IF_FAILED] ? "failed" : "summary");
}

function statusOf(result: Result<Json>): RunStatus {
  if (result.ok) return "succeeded";
  return (
    ({ paused: "paused", aborted: "cancelled" } as const)[result.error.code as "paused"] ?? "failed"
  );
}
