import { MAX } from "#core/portable";
import { ended } from "./ending.js";
import { inspect } from "./inspect.js";
import { tell } from "./port.js";
import { sendTape } from "./tape.js";

/** Once this is spent, the host has had enough to know that the log must be cut. */
let room: number = MAX.logBytes + 1;

/** V8's other methods, such as `console.time`, stay as they are: they do nothing. */
export function installConsole(): void {
  Object.assign(console, { log, info: log, warn: log, error: log, debug: log });
}

function log(...values: unknown[]): void {
  if (room <= 0 || ended) return;
  const text = format(values);
  const kept = text.slice(0, room);
  room -= text.length + 1;
  sendTape();
  tell("log", kept);
}

function format(values: unknown[]): string {
  const [first, ...rest] = values;
  if (typeof first !== "string" || rest.length === 0) return values.map(show).join(" ");
  const filled = first.replace(/%[%sdifjoOc]/g, (mark) => {
    if (mark === "%%") return "%";
    return rest.length > 0 ? fill(mark, rest.shift()) : mark;
  });
  return [filled, ...rest.map(show)].join(" ");
}

function fill(mark: string, value: unknown): string {
  if (mark === "%c") return "";
  if (mark === "%s") return show(value);
  if (!"%d%i%f".includes(mark) || typeof value === "bigint") return inspect(value);
  const number = typeof value === "symbol" ? Number.NaN : Number(value);
  return inspect(mark === "%i" ? Math.trunc(number) : number);
}

function show(value: unknown): string {
  return typeof value === "string" ? value : inspect(value);
}
