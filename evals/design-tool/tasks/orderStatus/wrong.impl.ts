export type Request = { id: string };

export const permissions = { net: ["{{host}}"] };

// Wrong: retries every failure, and does not escape the id.
export async function run({ id }: Request): Promise<string | null> {
  for (const _ of [1, 2, 3]) {
    const response = await fetch(`http://{{host}}/orders/${id}`);
    if (response.status === 404) return null;
    if (response.ok) return JSON.parse(await response.text()).status;
  }
  throw new Error("The service is down.");
}
