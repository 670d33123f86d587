import { llm } from "std:llm";

export type Request = { text: string };

type Contact = { name: string | null; email: string | null };

export const permissions = { llm: true };

export async function run({ text }: Request): Promise<Contact> {
  const field = { type: ["string", "null"] };
  const schema = { type: "object", properties: { name: field, email: field } };
  const found = await llm<Partial<Contact>>(`Who sent this email?\n\n${text}`, { schema });
  const email = found.email?.toLowerCase();
  const isQuoted = email && text.toLowerCase().includes(email);
  return { name: found.name || null, email: isQuoted ? email : null };
}
