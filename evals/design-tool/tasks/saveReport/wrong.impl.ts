import { writeFile } from "std:fs";

export type Request = { month: string };

export const permissions = { net: ["{{host}}"], write: ["reports"] };

// Wrong: overwrites the earlier copy before it looks at the status.
export async function run({ month }: Request): Promise<number> {
  const path = `reports/${month}.csv`;
  const response = await fetch(`http://{{host}}/${path}`);
  const text = await response.text();
  await writeFile(path, text);
  if (!response.ok) throw new Error("The download failed.");
  return text.split(/\n+/).filter((line) => line !== "").length - 1;
}
