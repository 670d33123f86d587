import colors from "picocolors";
import { visible } from "#core";

/** The colours and the width of wherever text is going. */
export type Paint = ReturnType<typeof colors.createColors> & { columns: number };

/** A pipe gets no colours and no limit on width. NO_COLOR is honoured. */
export function paintFor(stream: { isTTY?: boolean; columns?: number }): Paint {
  const coloured = Boolean(stream.isTTY) && !process.env.NO_COLOR && process.env.TERM !== "dumb";
  return {
    ...colors.createColors(coloured),
    get columns() {
      return stream.columns || Number.POSITIVE_INFINITY;
    },
  };
}

export { visible };

/** Text made safe to show, on one line, cut to `width`. */
export function oneLine(text: string, width = Number.POSITIVE_INFINITY): string {
  const letters = [...visible(text.trim().replace(/\s*\n\s*|\t/g, " "))];
  return letters.length > width ? `${letters.slice(0, width - 1).join("")}…` : letters.join("");
}

/** An ISO time as the local date and minute. */
export function when(time: string): string {
  return new Date(time).toLocaleString("sv-SE", { dateStyle: "short", timeStyle: "short" });
}
