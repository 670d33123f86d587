import { Logs } from "#sandbox";

/**
 * A run's log. A called tool's lines stand where it was called, whenever they were written, so that
 * the order does not depend on which of two runs was quicker.
 */
export class RunLogs {
  private readonly parts: (string | string[])[] = [];
  private readonly calls = new Map<number, string[]>();
  private writingTo: string[] = [];
  /** Callees have an allowance of their own, so that they cannot crowd out the tool's lines. */
  private readonly allowance = new Logs((line) => this.writingTo.push(line));

  get lines(): string[] {
    return this.parts.flat();
  }

  add(line: string): void {
    this.parts.push(line);
  }

  /** Keeps a place for the lines of a call, which may have some from an earlier time. */
  beginCall(call: number, earlier: string[] = []): void {
    const lines = [...earlier];
    this.calls.set(call, lines);
    this.parts.push(lines);
  }

  addToCall(call: number, line: string): void {
    this.writingTo = this.calls.get(call) ?? [];
    this.allowance.add(line);
  }

  ofCall(call: number): string[] | undefined {
    return this.calls.get(call);
  }
}
