export type Request = { text: string; limit: number };

// Wrong: counts in a plain object, which already has a "constructor".
export function run({ text, limit }: Request) {
  const seen: Record<string, number> = {};
  for (const word of text.toLowerCase().split(/[^a-z]+/))
    if (word) seen[word] = (seen[word] || 0) + 1;
  const words = Object.keys(seen)
    .sort()
    .sort((a, b) => seen[b] - seen[a]);
  return words.slice(0, limit).map((word) => ({ word, count: seen[word] }));
}
