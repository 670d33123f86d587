import type { TestReport } from "./cases.js";
import type { Interrupt } from "./interrupts.js";
import { excerpt } from "./text.js";

/** A fault that the check found. Lines and columns count from 1. */
export interface Diagnostic {
  message: string;
  /** The shared module that it is in, such as `_shared/http.ts`. Absent for impl.ts. */
  file?: string;
  line?: number;
  column?: number;
  /** The text of that line, for a code frame. */
  text?: string;
}

/** One way in which a value misses its schema. */
export interface SchemaIssue {
  path: string;
  message: string;
}

/**
 * Every error code, with what its `details` hold. Codes are stable across releases.
 * `id` names the draft that a failed call has left waiting.
 */
export interface ErrorDetails {
  invalid_argument: { argument: string };
  not_found: { name: string; similar?: string[] };
  exists: { name: string };
  check_failed: { diagnostics: Diagnostic[] };
  tests_failed: { report: TestReport };
  rejected: { effect: string; reason?: string; id?: string; source?: string };
  paused: { id: string; interrupt: Interrupt };
  gave_up: { source?: string; diagnostics?: Diagnostic[]; report?: TestReport; id?: string };
  model_error: { model?: string; status?: number; id?: string };
  broken: { name: string; reason: string };
  invalid_request: { issues: SchemaIssue[] };
  invalid_result: { path: string };
  tool_error: { stack?: string };
  denied: { effect?: string; reason?: string; name?: string };
  time_limit: { maxTime: number };
  cost_limit: { maxCost: number; spent: number; id?: string };
  memory_limit: { maxMemory: number };
  too_large: { what: string; limit?: number };
  aborted: Record<string, never>;
  io_error: { path?: string; errno?: string };
  sandbox_error: Record<string, never>;
}

export type ErrorCode = keyof ErrorDetails;

/** An expected failure. `message` names the cause and the next step; `code` narrows `details`. */
export type ToolkilnError = {
  [Code in ErrorCode]: { code: Code; message: string; details: ErrorDetails[Code] };
}[ErrorCode];

/**
 * How an expected failure travels inside Toolkiln. Public functions turn it into a `Result` with
 * `attempt`, so that their steps read straight down.
 */
export class Failure<Code extends ErrorCode = ErrorCode> extends Error {
  constructor(
    readonly code: Code,
    message: string,
    readonly details: ErrorDetails[Code],
  ) {
    super(message);
  }

  static from({ code, message, details }: ToolkilnError): Failure {
    return new Failure(code, message, details);
  }

  toError(): ToolkilnError {
    return { code: this.code, message: this.message, details: this.details } as ToolkilnError;
  }
}

export function isFailure<Code extends ErrorCode>(
  thrown: unknown,
  ...codes: Code[]
): thrown is Failure<Code> {
  return thrown instanceof Failure && codes.includes(thrown.code);
}

export function invalidArgument(argument: string, wanted: string, given: unknown): Failure {
  return badArgument(argument, `${argument} must be ${wanted}, but it is ${excerpt(given)}.`);
}

/** For a fault that needs words of its own, or a value that must not be quoted back. */
export function badArgument(argument: string, message: string): Failure {
  return new Failure("invalid_argument", message, { argument });
}

export function messageOf(thrown: unknown): string {
  if (typeof thrown !== "object" || thrown === null) return String(thrown);
  return "message" in thrown && typeof thrown.message === "string"
    ? thrown.message
    : excerpt(thrown, 200);
}

/** The `ENOENT` or the like of an error from the operating system. */
export function errnoOf(thrown: unknown): string | undefined {
  return thrown instanceof Error && "syscall" in thrown && "code" in thrown
    ? String(thrown.code)
    : undefined;
}

/** One line a fault, in the form that editors and models know: `impl.ts:3:9: message`. */
export function formatDiagnostic({ message, file = "impl.ts", line, column }: Diagnostic): string {
  const place = [file, line, column].filter((part) => part !== undefined).join(":");
  return `${place}: ${message}`;
}

export function checkFailed(diagnostics: Diagnostic[]): Failure<"check_failed"> {
  const lines = ["The source failed its check.", ...diagnostics.map(formatDiagnostic)];
  return new Failure("check_failed", lines.join("\n"), { diagnostics });
}
