import { llm } from "std:llm";

export type Request = { message: string };

export const permissions = { llm: true };

export async function run({ message }: Request): Promise<string> {
  if (!message.trim()) return "other";
  const schema = { enum: ["billing", "technical", "sales", "other"] };
  return llm<string>(`Which team should answer this message?\n\n${message}`, { schema });
}
