import { formatDiagnostic, formatDollars, plural, type Step, type ToolkilnEvent } from "#core";
import { oneLine, paintFor, visible } from "#toolkiln";

const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const CLEAR_LINE = "\r\u001b[K";

const DOING: Record<Step, string | undefined> = {
  draft: "Drafting",
  check: "Checking",
  critique: "Having a review agent read",
  test: "Testing",
  settle: "Getting a second opinion on",
  review: undefined,
  save: undefined,
};

/** Shows events on stderr: a line a step, which on a terminal ticks while the step lasts. */
export class ProgressDisplay {
  private readonly paint = paintFor(process.stderr);
  private current?: { text: string; since: number; timer: NodeJS.Timeout };
  private spent = 0;

  constructor(private readonly wanted: boolean) {}

  show(event: ToolkilnEvent): void {
    if (event.type === "note") this.say(this.paint.yellow(visible(event.message)));
    if (!this.wanted) return;
    switch (event.type) {
      case "step": {
        const { name, step, round = 1, attempt = 1 } = event;
        const counts = [round > 1 && `round ${round}`, attempt > 1 && `try ${attempt}`].filter(
          Boolean,
        );
        this.finish();
        if (DOING[step]) this.begin([`${DOING[step]} ${name}`, ...counts].join(", "));
        break;
      }
      case "check_failed": {
        const [first = "", ...more] = event.diagnostics.map(formatDiagnostic);
        this.finish();
        this.aside(
          `  ${oneLine(first, 100)}${more.length > 0 ? ` (and ${more.length} more)` : ""}`,
        );
        break;
      }
      case "tested":
        if (event.report.failed === 0) break;
        this.finish();
        this.aside(
          `  ${event.report.failed} of ${plural(event.report.cases.length, "case")} failed`,
        );
        break;
      case "model":
        this.spent = event.spent;
        break;
      case "log":
        this.aside(visible(event.text));
        break;
    }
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
