import { llm } from "std:llm";

export type Request = { message: string };

export const permissions = { llm: true };

// Wrong: lets a keyword overrule the model, and pays for a blank message.
export async function run({ message }: Request): Promise<string> {
  if (/invoice|refund/i.test(message)) return "billing";
  const team = { type: "string", enum: ["billing", "technical", "sales", "other"] };
  const schema = { type: "object", properties: { team }, required: ["team"] };
  return (await llm<{ team: string }>(`Classify: ${message}`, { schema })).team;
}
