export type Request = { start: string; count: number };

// Wrong: lets a short month overflow into the next.
export function run({ start, count }: Request): string[] {
  const dates: string[] = [];
  for (const date = new Date(start); dates.length < count; date.setUTCMonth(date.getUTCMonth() + 1))
    dates.push(date.toISOString().slice(0, 10));
  return dates;
}
