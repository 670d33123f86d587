export type Request = { date: string; days: number; holidays?: string[] };

export function run({ date, days, holidays = [] }: Request): string {
  const day = new Date(date);
  const text = (): string => day.toISOString().slice(0, 10);
  for (let left = Math.abs(days); left > 0; ) {
    day.setUTCDate(day.getUTCDate() + Math.sign(days));
    if (day.getUTCDay() % 6 !== 0 && !holidays.includes(text())) left--;
  }
  return text();
}
