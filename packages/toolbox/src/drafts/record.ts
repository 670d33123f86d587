import { join } from "node:path";
import * as z from "zod/mini";
import { Failure, type Interrupt, messageOf, type Pause, type TestCase } from "#core";
import { LIMITS, PAUSE, PERMISSIONS, parseAs } from "#core/forms";
import type { WaitingDraft } from "#store";
import type { Brief } from "../build/brief.js";

/** Which call a draft belongs to, and what that needs to go on besides its brief and impl.ts. */
export type DraftCall = { cases: TestCase[] } & (
  | { kind: "write" }
  /** By an author who is not a model of ours, with what reviewers have asked of them, and the cases that they added. */
  | { kind: "proposal"; feedback: string[]; added?: TestCase[] }
  /** The design loop validates its own state. */
  | { kind: "design"; design: unknown }
);

export interface PausedDraft {
  pause: Pause;
  files: WaitingDraft;
  brief: Brief;
  call: DraftCall;
}

/** Made when first needed, as a plain run has no use for it. */
const RECORD = z.lazy(() => {
  const [text, texts, object] = [z.string(), z.array(z.string()), z.object({})];
  const cases = z.array(z.object({ name: text, request: z.unknown(), expected: z.unknown() }));
  const proposal = z.object({
    ...{ name: text, purpose: text, source: text, previous: text, digest: text, effects: texts },
    ...{ permissions: PERMISSIONS, limits: LIMITS, packages: object, reach: object },
    tests: z.object({ cases }),
  });
  const shown = (effect: Interrupt["effect"], data: z.ZodMiniType): z.ZodMiniObject =>
    z.extend(PAUSE.shape.interrupt, { effect: z.literal(effect), data });
  const interrupt = z.discriminatedUnion("effect", [
    shown("std::question", z.object({ question: text })),
    shown("std::toolbox::review", proposal),
    shown("std::toolbox::save", proposal),
  ]);
  const brief = z.object({ purpose: text, request: z.optional(text), limits: LIMITS });
  const kind = (name: DraftCall["kind"], state = {}): z.ZodMiniObject =>
    z.extend(PAUSE, {
      kind: z.literal(name),
      interrupt,
      state: z.object({ brief, cases, ...state }),
    });
  return z.discriminatedUnion(
    "kind",
    [
      kind("write"),
      kind("proposal", { feedback: texts, added: z.optional(cases) }),
      kind("design", { design: object }),
    ],
    "write, proposal or design",
  );
});

/** Throws `broken` unless the record is whole. */
export function pausedDraft(files: WaitingDraft): PausedDraft {
  const { name, dir } = files;
  const stored = files.record as Pause;
  const kind = stored.kind ?? untaggedKind(stored);
  readingRecord(files, () => parseAs(RECORD, { ...stored, kind }));
  const pause = { ...stored, kind, interrupt: relocated(stored.interrupt, name, dir) };
  const { brief, ...call } = structuredClone(pause.state) as { brief: Brief };
  const rebuilds: string | undefined = Reflect.get(pause.interrupt.data, "digest");
  return {
    pause,
    files,
    brief: { ...brief, name, rebuilds },
    call: { ...call, kind } as DraftCall,
  };
}

/** Words a fault that `read` finds in a draft's record. */
export function readingRecord<T>({ name, dir, record }: WaitingDraft, read: () => T): T {
  try {
    return read();
  } catch (thrown) {
    const message = `The record of the draft ${record.id} is damaged: ${messageOf(thrown)} Save its source from ${dir} again, or discard the draft.`;
    throw new Failure("broken", message, { name, reason: "its record is damaged" });
  }
}

/** The first release wrote no `kind`. */
function untaggedKind({ state, interrupt }: Pause): DraftCall["kind"] {
  if (Object(state).design) return "design";
  return interrupt?.effect === "std::toolbox::review" ? "proposal" : "write";
}

/** The toolbox may have been moved or copied since the call paused. */
function relocated(interrupt: Interrupt, name: string, stagingDir: string): Interrupt {
  switch (interrupt.effect) {
    case "std::toolbox::review":
      return { ...interrupt, data: { ...interrupt.data, stagingDir } };
    case "std::toolbox::save":
      return { ...interrupt, data: { ...interrupt.data, dir: join(stagingDir, "../..", name) } };
    default:
      return interrupt;
  }
}
