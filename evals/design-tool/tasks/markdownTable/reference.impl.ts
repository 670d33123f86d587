export type Request = { columns: string[]; rows: Record<string, string | number | null>[] };

const cell = (value: unknown): string =>
  String(value ?? "")
    .replaceAll("|", "\\|")
    .replaceAll("\n", "<br>");

export function run({ columns, rows }: Request): string {
  const body = rows.map((row) => columns.map((column) => row[column]));
  const lines = [columns, columns.map(() => "---"), ...body];
  return lines.map((values) => `| ${values.map(cell).join(" | ")} |`).join("\n");
}
