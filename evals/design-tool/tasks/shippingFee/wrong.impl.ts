export type Request = { orderCents: number; grams: number };

// Wrong: invents the rules.
export function run({ orderCents, grams }: Request): number {
  return orderCents >= 5000 ? 0 : 499 + 100 * Math.floor(grams / 1000);
}
