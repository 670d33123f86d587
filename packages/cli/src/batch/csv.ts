import { attempt, badArgument, excerpt, type JsonSchema } from "#core";
import { decodeText } from "../flags/input.js";
import { cellValue } from "./cells.js";
import { type Column, columnsOf } from "./columns.js";
import { type CsvRecord, csvRecords } from "./csv-records.js";
import type { Row } from "./row.js";

/** A row for each record below the header that is not empty. A fault of the header is thrown. */
export async function* csvRows(
  chunks: AsyncGenerator<Buffer>,
  schema: JsonSchema,
): AsyncGenerator<Row> {
  let columns: (Column | undefined)[] | undefined;
  for await (const record of csvRecords(chunks)) {
    const { line, cells } = record;
    if (cells.join("").trim() === "") continue;
    const known = columns;
    if (known) {
      const request = await attempt(() => requestOf(record, known));
      yield { line, request, cells: cells.map((cell, at) => `${known[at]?.field} ${cell}`) };
    } else {
      const origin = `The header on line ${line}`;
      columns = columnsOf(
        cells.map((cell) => decodeText(cell, origin).trim()),
        schema,
        origin,
      );
    }
  }
}

function requestOf(
  { line, cells, delimiter }: CsvRecord,
  columns: (Column | undefined)[],
): unknown {
  const fields: [string, unknown][] = [];
  for (let index = 0; index < Math.max(cells.length, columns.length); index++) {
    const [cell, column] = [cells[index], columns[index]];
    const place = `Line ${line}, column ${column ? excerpt(column.header) : index + 1}`;
    if (!cell) {
      if (column?.required) throw badArgument(place, `${place} is missing. Add a cell for it.`);
      continue;
    }
    const text = decodeText(cell, `${place}: ${excerpt(String(cell))}`);
    if (column) fields.push([column.field, cellValue(text, column, place, delimiter)]);
    else if (text.trim()) {
      const fix = `Name the column, or put quotes around a cell that holds ${excerpt(delimiter)}.`;
      throw badArgument(place, `${place}: ${excerpt(text)} is under no header. ${fix}`);
    }
  }
  return Object.fromEntries(fields);
}
