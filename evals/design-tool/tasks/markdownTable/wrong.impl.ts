export type Request = { columns: string[]; rows: Record<string, string | number | null>[] };

// Wrong: loses a 0, and leaves the heading unescaped.
export function run({ columns, rows }: Request): string {
  let table = `| ${columns.join(" | ")} |\n|${" --- |".repeat(columns.length)}`;
  for (const row of rows) {
    const cells = columns.map((key) => `${row[key] || ""}`.replace(/\|/g, "\\|"));
    table += `\n| ${cells.join(" | ").replace(/\n/g, "<br>")} |`;
  }
  return table;
}
