export type Request = { sku: string };

export const permissions = { net: ["{{host}}"] };

export async function run({ sku }: Request): Promise<number | null> {
  const reply = await fetch(`http://{{host}}/v3/bins?${new URLSearchParams({ item: sku })}`);
  if (reply.status === 404) return null;
  if (!reply.ok) throw new Error(`The warehouse answered ${reply.status}.`);
  const { onHand, reserved } = (await reply.json()) as { onHand: number; reserved: number };
  return onHand - reserved;
}
