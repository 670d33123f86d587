export type Request = { cents: number; weights: number[] };

export function run({ cents, weights }: Request): number[] {
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  if (total === 0) throw new Error("The weights add up to 0.");
  const shares = weights.map((weight) => Math.floor((cents * weight) / total));
  const left = shares.reduce((rest, share) => rest - share, cents);
  const loss = (index: number): number => (cents * weights[index]) % total;
  const order = [...weights.keys()].sort((a, b) => loss(b) - loss(a));
  for (const index of order.slice(0, left)) shares[index]++;
  return shares;
}
