export type Request = { date: string };

export function run({ date }: Request): { year: number; quarter: number } {
  const [year, month] = date.split("-").map(Number);
  const sinceMay = (month + 7) % 12;
  return { year: month >= 5 ? year + 1 : year, quarter: Math.floor(sinceMay / 3) + 1 };
}
