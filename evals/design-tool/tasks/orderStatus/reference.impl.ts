export type Request = { id: string };

export const permissions = { net: ["{{host}}"] };

export async function run({ id }: Request): Promise<string | null> {
  for (let tries = 1; ; tries++) {
    const reply = await fetch(`http://{{host}}/orders/${encodeURIComponent(id)}`);
    if (reply.ok) return ((await reply.json()) as { status: string }).status;
    if (reply.status === 404) return null;
    if (reply.status !== 503 || tries === 3) throw new Error(`It answered ${reply.status}.`);
  }
}
