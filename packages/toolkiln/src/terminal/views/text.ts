import colors from "picocolors";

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

/** What a terminal would obey or hide: controls, direction marks, invisible letters. Not emoji's selector. */
const UNSEEN = /(?![\n\t]|\uFE0F)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

/** Text from a user, a model or a tool, made safe to show. The escapes are also valid in JSON. */
export function visible(text: string): string {
  const escaped = (unit: string): string =>
    `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replace(UNSEEN, (unseen) => unseen.split("").map(escaped).join(""));
}

/** The same on one line, cut to `width`. */
export function oneLine(text: string, width = Number.POSITIVE_INFINITY): string {
  const letters = [...visible(text.trim().replace(/\s*\n\s*|\t/g, " "))];
  return letters.length > width ? `${letters.slice(0, width - 1).join("")}…` : letters.join("");
}

/** An ISO time as the local date and minute. */
export function when(time: string): string {
  return new Date(time).toLocaleString("sv-SE", { dateStyle: "short", timeStyle: "short" });
}
