import { writeFile } from "std:fs";

export type Request = { month: string };

export const permissions = { net: ["{{host}}"], write: ["reports"] };

export async function run({ month }: Request): Promise<number> {
  const reply = await fetch(`http://{{host}}/reports/${month}.csv`);
  if (reply.status !== 200) throw new Error(`The server answered ${reply.status}.`);
  const csv = await reply.text();
  await writeFile(`reports/${month}.csv`, csv);
  return csv.split(/\r?\n/).filter(Boolean).length - 1;
}
