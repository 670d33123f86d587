export type Request = { rows: { group: string; value: number | null }[] };

export function run({ rows }: Request): { group: string; count: number; median: number | null }[] {
  return [...new Set(rows.map(({ group }) => group))].map((group) => {
    const values = rows.flatMap((row) => (row.group === group ? (row.value ?? []) : []));
    values.sort((a, b) => a - b);
    const count = values.length;
    const median = count === 0 ? null : (values[(count - 1) >> 1] + values[count >> 1]) / 2;
    return { group, count, median };
  });
}
