export type Request = { text: string; width: number };

// Wrong: puts an empty line before a long first word.
export function run({ text, width }: Request): string[] {
  const lines = [""];
  for (const word of text.trim().split(/\s+/)) {
    const longer = `${lines.at(-1)} ${word}`.trim();
    if (longer.length > width) lines.push(word);
    else lines[lines.length - 1] = longer;
  }
  return lines;
}
