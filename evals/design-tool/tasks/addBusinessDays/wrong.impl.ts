export type Request = { date: string; days: number; holidays?: string[] };

// Wrong: only counts forwards.
export function run({ date, days, holidays }: Request): string {
  let result = date;
  for (let counted = 0; counted < days; ) {
    const next = new Date(Date.parse(result) + 86_400_000);
    result = next.toISOString().split("T")[0];
    if (![0, 6].includes(next.getUTCDay()) && !holidays?.includes(result)) counted++;
  }
  return result;
}
