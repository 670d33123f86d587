export type Request = { rows: { group: string; value: number | null }[] };

// Wrong: sorts numbers as text, and loses a group that has only nulls.
export function run({ rows }: Request) {
  const groups: Record<string, number[]> = {};
  for (const { group, value } of rows)
    if (value !== null) groups[group] = [...(groups[group] ?? []), value].sort();
  return Object.entries(groups).map(([group, all]) => {
    const half = Math.floor(all.length / 2);
    const median = all.length % 2 ? all[half] : (all[half - 1] + all[half]) / 2;
    return { group, count: all.length, median };
  });
}
