import type { TestReport } from "./cases.js";
import type { Diagnostic, ErrorCode } from "./errors.js";
import type { ModelRole } from "./model.js";
import type { Usage } from "./result.js";
import type { RunEffect, RunStatus } from "./runs.js";

/** Progress, for `onEvent`. Later releases may add types. */
export type ToolkilnEvent =
  /** A step has begun. `attempt` counts the author's tries within a round. */
  | { type: "step"; name: string; step: Step; round?: number; attempt?: number }
  | { type: "check_failed"; name: string; diagnostics: Diagnostic[] }
  | { type: "tested"; name: string; report: TestReport }
  /** A model has answered: what this call cost, and all of the calls so far. */
  | { type: "model"; name: string; role: ModelRole; cost: number; spent: number }
  /** A running tool wrote to its console. */
  | { type: "log"; name: string; text: string; runId?: string }
  /** A resumed run starts again, under the same id. A case is not a run. */
  | { type: "run_started"; name: string; runId: string; parent?: string }
  | ({ type: "effect"; name: string; runId: string } & RunEffect)
  /** It has ended, or paused. `error` is the code. */
  | {
      type: "run_ended";
      name: string;
      runId: string;
      status: RunStatus;
      error?: ErrorCode;
      usage: Usage;
    }
  /** Something worth knowing that did not stop the call. */
  | { type: "note"; message: string };

export type Step = "draft" | "critique" | "check" | "test" | "settle" | "review" | "save";
