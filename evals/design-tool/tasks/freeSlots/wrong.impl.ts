export type Request = {
  from: string;
  to: string;
  minutes: number;
  meetings: { start: string; end: string }[];
};

// Wrong: looks only between neighbours, and so inside a longer meeting.
export function run({ from, to, minutes, meetings }: Request) {
  const sorted = [...meetings].sort((a, b) => a.start.localeCompare(b.start));
  const at = (time: string) => Date.parse(`2000-01-01T${time}Z`) / 60_000;
  return [from, ...sorted.map(({ end }) => end)]
    .map((start, index) => ({ start, end: sorted[index]?.start ?? to }))
    .filter(({ start, end }) => at(end) - at(start) >= minutes);
}
