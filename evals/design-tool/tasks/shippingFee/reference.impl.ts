export type Request = { orderCents: number; grams: number };

export function run({ orderCents, grams }: Request): number {
  if (grams > 2000) return 1150;
  return orderCents >= 6500 ? 0 : 490;
}
