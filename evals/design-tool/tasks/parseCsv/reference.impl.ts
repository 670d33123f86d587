export type Request = { csv: string };

const FIELD = /(?:"((?:[^"]|"")*)"|([^,\r\n]*))(,|\r?\n)/g;

export function run({ csv }: Request): Record<string, string>[] {
  const rows: string[][] = [[]];
  for (const [, quoted, bare, end] of (csv.endsWith("\n") ? csv : `${csv}\n`).matchAll(FIELD)) {
    rows[rows.length - 1].push(bare ?? quoted.replaceAll('""', '"'));
    if (end !== ",") rows.push([]);
  }
  const [names = [], ...records] = rows.slice(0, -1);
  return records.map((row) => Object.fromEntries(names.map((name, at) => [name, row[at] ?? ""])));
}
