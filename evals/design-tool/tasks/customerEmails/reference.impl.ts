export type Request = { plan: string };

type Page = { customers: { email: string; plan: string }[]; next: string | null };

export const permissions = { net: ["{{host}}"] };

export async function run({ plan }: Request): Promise<string[]> {
  const customers: Page["customers"] = [];
  for (let query = ""; ; ) {
    const reply = await fetch(`http://{{host}}/customers${query}`);
    if (reply.status !== 200) throw new Error(`The server answered ${reply.status}.`);
    const page = (await reply.json()) as Page;
    customers.push(...page.customers);
    if (page.next === null) break;
    query = `?cursor=${encodeURIComponent(page.next)}`;
  }
  return customers.filter((one) => one.plan === plan).map(({ email }) => email);
}
