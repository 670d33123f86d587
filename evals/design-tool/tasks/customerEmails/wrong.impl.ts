export type Request = { plan: string };

export const permissions = { net: ["{{host}}"] };

// Wrong: reads only the first page.
export async function run({ plan }: Request): Promise<string[]> {
  const reply = await fetch("http://{{host}}/customers");
  if (!reply.ok) throw new Error("The request failed.");
  const body = (await reply.json()) as { customers: Record<string, string>[] };
  return body.customers.flatMap((customer) => (customer.plan === plan ? [customer.email] : []));
}
