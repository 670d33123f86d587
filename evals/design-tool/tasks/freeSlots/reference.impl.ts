export type Request = {
  from: string;
  to: string;
  minutes: number;
  meetings: { start: string; end: string }[];
};

const minutesOf = (time: string): number => Number(time.slice(0, 2)) * 60 + Number(time.slice(3));

export function run({ from, to, minutes, meetings }: Request): { start: string; end: string }[] {
  const busy = meetings.filter(({ start }) => start < to);
  busy.sort((a, b) => minutesOf(a.start) - minutesOf(b.start));
  const free = [];
  let since = from;
  for (const { start, end } of [...busy, { start: to, end: to }]) {
    if (minutesOf(start) - minutesOf(since) >= minutes) free.push({ start: since, end: start });
    if (end > since) since = end;
  }
  return free;
}
