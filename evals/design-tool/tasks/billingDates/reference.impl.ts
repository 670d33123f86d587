export type Request = { start: string; count: number };

export function run({ start, count }: Request): string[] {
  const [year, month, day] = start.split("-").map(Number);
  return Array.from({ length: count }, (_, later) => {
    const lastDay = Date.UTC(year, month + later, 0);
    const sameDay = Date.UTC(year, month + later - 1, day);
    return new Date(Math.min(sameDay, lastDay)).toISOString().slice(0, 10);
  });
}
