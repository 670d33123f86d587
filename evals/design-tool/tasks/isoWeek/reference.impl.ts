export type Request = { date: string };

const DAY = 86_400_000;

export function run({ date }: Request): string {
  const day = new Date(date);
  if (day.toJSON()?.slice(0, 10) !== date) throw new Error(`${date} is not a date.`);
  const thursday = new Date(day.getTime() + (4 - (day.getUTCDay() || 7)) * DAY);
  const year = thursday.getUTCFullYear();
  const week = Math.floor((thursday.getTime() - Date.UTC(year, 0, 1)) / (7 * DAY)) + 1;
  return `${year}-W${String(week).padStart(2, "0")}`;
}
