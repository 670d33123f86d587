import { secret } from "std:env";

export type Request = { title: string };

type Ticket = { id: number; title: string; open: boolean };

export const permissions = { net: ["{{host}}"], secrets: { DESK_TOKEN: ["{{host}}"] } };

async function desk<T>(method: string, body?: string): Promise<T> {
  const authorization = `Bearer ${secret("DESK_TOKEN")}`;
  const headers = { authorization, "content-type": "application/json" };
  const reply = await fetch("http://{{host}}/tickets", { method, headers, body });
  if (!reply.ok) throw new Error(`The desk answered ${reply.status}.`);
  return (await reply.json()) as T;
}

export async function run({ title }: Request): Promise<{ id: number; created: boolean }> {
  const tickets = await desk<Ticket[]>("GET");
  const same = tickets.find((one) => one.open && one.title.toLowerCase() === title.toLowerCase());
  const { id } = same ?? (await desk<Ticket>("POST", JSON.stringify({ title })));
  return { id, created: !same };
}
