export type Request = { text: string; width: number };

export function run({ text, width }: Request): string[] {
  const lines: string[] = [];
  for (const word of text.match(/\S+/g) ?? []) {
    const last = lines.length - 1;
    if (last >= 0 && lines[last].length + 1 + word.length <= width) lines[last] += ` ${word}`;
    else lines.push(word);
  }
  return lines;
}
