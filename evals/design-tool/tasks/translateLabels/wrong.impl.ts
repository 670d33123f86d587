import { llm } from "std:llm";

export type Request = { labels: Record<string, string>; language: string };

export const permissions = { llm: true };

// Wrong: pays again for a text that it has already translated.
export async function run({ labels, language }: Request) {
  for (const [key, text] of Object.entries(labels))
    if (text) labels[key] = (await llm(`In ${language}: "${text}"`)).trim();
  return labels;
}
