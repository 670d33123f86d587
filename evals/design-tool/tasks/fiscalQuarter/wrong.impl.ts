export type Request = { date: string };

// Wrong: assumes that the fiscal year is the calendar's.
export function run({ date }: Request) {
  return { year: Number(date.slice(0, 4)), quarter: Math.ceil(Number(date.slice(5, 7)) / 3) };
}
