export type Request = { lines: { quantity: number; unitCents: number; taxPercent: number }[] };

export function run({ lines }: Request): { net: number; tax: number; gross: number } {
  const byRate = new Map<number, number>();
  for (const { quantity, unitCents, taxPercent } of lines)
    byRate.set(taxPercent, (byRate.get(taxPercent) ?? 0) + quantity * unitCents);
  const net = [...byRate.values()].reduce((sum, cents) => sum + cents, 0);
  const tax = [...byRate].reduce((sum, [rate, cents]) => sum + Math.round((cents * rate) / 100), 0);
  return { net, tax, gross: net + tax };
}
