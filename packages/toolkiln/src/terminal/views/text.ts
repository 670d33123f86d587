import colors from "picocolors";

export type Paint = ReturnType<typeof colors.createColors>;

/** Colours for a terminal, and none for a pipe or under NO_COLOR. */
export function paintFor(stream: { isTTY?: boolean }): Paint {
  return colors.createColors(
    Boolean(stream.isTTY) && !process.env.NO_COLOR && process.env.TERM !== "dumb",
  );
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

/** Lines beside a label. Later lines are indented, so that none can pass for a label of its own. */
export function labelled(paint: Paint, label: string, lines: readonly string[]): string[] {
  const width = 13;
  return lines
    .flatMap((line) => line.split("\n"))
    .map(
      (line, index) => (index === 0 ? paint.bold(label.padEnd(width)) : " ".repeat(width)) + line,
    );
}
