export type Request = { lines: { quantity: number; unitCents: number; taxPercent: number }[] };

// Wrong: rounds the tax on each line.
export function run({ lines }: Request) {
  let [net, tax] = [0, 0];
  for (const line of lines) {
    net += line.quantity * line.unitCents;
    tax += Math.round((line.quantity * line.unitCents * line.taxPercent) / 100);
  }
  return { net, tax, gross: net + tax };
}
