export type Request = { date: string };

// Wrong: takes the week that holds 1 January as the first.
export function run({ date }: Request): string {
  const newYear = new Date(`${date.slice(0, 4)}-01-01`);
  const days = (Date.parse(date) - newYear.getTime()) / 86_400_000;
  const week = Math.ceil((days + (newYear.getUTCDay() || 7)) / 7);
  return `${date.slice(0, 4)}-W${`0${week}`.slice(-2)}`;
}
