// The counters are the only part of meta.json that a run changes. They are written at its very
// start, so that they can be changed, and told apart from any other change, without parsing it.
import type { ToolMeta } from "#core";

export type Counters = Pick<ToolMeta, "uses" | "lastUsedAt">;

const HEAD =
  /^\{\n {2}"format": 1,\n {2}"uses": (0|[1-9]\d{0,14}),\n {2}"lastUsedAt": (?:null|"([\d:.TZ-]{24})"),\n/;

/** No head is longer. */
export const HEAD_BYTES = 128;

/** Splits the text of meta.json. If someone has laid it out differently, it is all `body`. */
export function splitCounters(text: string): { counters?: Counters; body: string } {
  const [head, uses, lastUsedAt = null] = HEAD.exec(text) ?? [];
  if (!head) return { body: text };
  return { counters: { uses: Number(uses), lastUsedAt }, body: text.slice(head.length) };
}

export function headText({ uses, lastUsedAt }: Counters): string {
  return `{\n  "format": 1,\n  "uses": ${uses},\n  "lastUsedAt": ${JSON.stringify(lastUsedAt)},\n`;
}
