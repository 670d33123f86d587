export type Request = { sku: string };

export const permissions = { net: ["{{host}}"] };

// Wrong: guesses the route.
export async function run({ sku }: Request): Promise<number | null> {
  const response = await fetch(`http://{{host}}/stock/${sku}`);
  return response.ok ? ((await response.json()) as { quantity: number }).quantity : null;
}
