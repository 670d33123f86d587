import { describeProgress, formatDollars, type ToolkilnEvent } from "#core";
import { oneLine, paintFor, visible } from "#toolkiln";

const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const CLEAR_LINE = "\r\u001b[K";

/** Shows events on stderr: a line a step, which on a terminal ticks while the step lasts. */
export class ProgressDisplay {
  private readonly paint = paintFor(process.stderr);
  private current?: { text: string; since: number; timer: NodeJS.Timeout };
  private spent = 0;

  constructor(private readonly wanted: boolean) {}

  show(event: ToolkilnEvent): void {
    if (event.type === "note") this.say(this.paint.yellow(visible(event.message)));
    if (!this.wanted) return;
    if (event.type === "model") this.spent = event.spent;
    if (event.type === "log") this.aside(visible(event.text));
    const text = describeProgress(event);
    if (text || event.type === "step") this.finish();
    if (text && event.type === "step") this.begin(text);
    else if (text) this.aside(`  ${oneLine(text)}`);
  }

  /** Ends the ticking line, so that something else can use the terminal. */
  finish(): void {
    if (!this.current) return;
    const { text, timer } = this.current;
    clearInterval(timer);
    this.aside(`· ${text}`);
    this.current = undefined;
  }

  private begin(text: string): void {
    if (process.stderr.isTTY) {
      this.current = {
        text,
        since: performance.now(),
        timer: setInterval(() => this.tick(), 100).unref(),
      };
      this.tick();
    } else {
      this.aside(`· ${text}`);
    }
  }

  private tick(): void {
    if (!this.current) return;
    const elapsed = performance.now() - this.current.since;
    const frame = FRAMES[Math.floor(elapsed / 100) % FRAMES.length];
    const facts = [
      elapsed >= 1000 && `${Math.floor(elapsed / 1000)} s`,
      this.spent > 0 && `${formatDollars(this.spent)} so far`,
    ];
    const line = [`${frame} ${this.current.text}`, ...facts.filter(Boolean)].join(" · ");
    process.stderr.write(CLEAR_LINE + oneLine(line, (process.stderr.columns || 80) - 1));
  }

  private aside(text: string): void {
    this.say(this.paint.dim(text));
  }

  private say(text: string): void {
    process.stderr.write(`${this.current ? CLEAR_LINE : ""}${text}\n`);
  }
}
