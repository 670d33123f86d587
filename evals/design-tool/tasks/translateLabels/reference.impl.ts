import { llm } from "std:llm";

export type Request = { labels: Record<string, string>; language: string };

export const permissions = { llm: true };

export async function run({ labels, language }: Request): Promise<Record<string, string>> {
  const system = `Translate the label into ${language}. Reply with the translation alone.`;
  const done = new Map([["", ""]]);
  for (const text of Object.values(labels))
    if (!done.has(text)) done.set(text, (await llm(text, { system })).trim());
  return Object.fromEntries(
    Object.entries(labels).map(([key, text]) => [key, done.get(text) ?? ""]),
  );
}
