export type Request = { cents: number; weights: number[] };

// Wrong: rounds each share alone, which can lose or invent a cent.
export function run({ cents, weights }: Request): number[] {
  const all = weights.reduce((a, b) => a + b, 0);
  if (!all) throw new Error("No weights.");
  return weights.map((weight) => Math.round((cents * weight) / all));
}
