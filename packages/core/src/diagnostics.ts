import { type Diagnostic, Failure } from "./errors.js";

/** One line a fault, in the form that editors and models know: `impl.ts:3:9: message`. */
export function formatDiagnostic({ message, line, column }: Diagnostic): string {
  const place = ["impl.ts", line, column].filter((part) => part !== undefined).join(":");
  return `${place}: ${message}`;
}

export function checkFailed(diagnostics: Diagnostic[]): Failure<"check_failed"> {
  const lines = ["The source failed its check.", ...diagnostics.map(formatDiagnostic)];
  return new Failure("check_failed", lines.join("\n"), { diagnostics });
}
