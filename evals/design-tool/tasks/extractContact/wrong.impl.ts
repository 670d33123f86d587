import { llm } from "std:llm";

export type Request = { text: string };

export const permissions = { llm: true };

// Wrong: believes whatever address the model gives.
export async function run({ text }: Request) {
  const { name, email } = await llm<Record<string, string>>(text, {
    system: "Extract the sender.",
    schema: { type: "object", properties: { name: { type: "string" }, email: { type: "string" } } },
  });
  return { name: name || null, email: email.toLowerCase() || null };
}
