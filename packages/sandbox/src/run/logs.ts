import { formatBytes, MAX } from "#core";

const CUT_MARKER = `[The log was cut at ${formatBytes(MAX.logBytes)}.]`;

/** What a run has logged. Each entry also counts a line end, so that empty ones add up too. */
export class Logs {
  readonly lines: string[] = [];
  private room: number = MAX.logBytes;
  private cut = false;

  constructor(private readonly onLine: (line: string) => void) {}

  add(line: string): void {
    if (this.cut) return;
    const bytes = Buffer.byteLength(line) + 1;
    if (bytes <= this.room) {
      this.room -= bytes;
      this.keep(line);
      return;
    }
    this.cut = true;
    const { read } = new TextEncoder().encodeInto(line, new Uint8Array(this.room));
    if (read > 0) this.keep(line.slice(0, read));
    this.keep(CUT_MARKER);
  }

  private keep(line: string): void {
    this.lines.push(line);
    this.onLine(line);
  }
}
