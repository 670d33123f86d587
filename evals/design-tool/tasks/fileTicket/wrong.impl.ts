import { secret } from "std:env";

export type Request = { title: string };

export const permissions = { net: ["{{host}}"], secrets: { DESK_TOKEN: ["{{host}}"] } };

// Wrong: never looks at a status, and so files a ticket after a failed look-up.
export async function run(request: Request) {
  const url = "http://{{host}}/tickets";
  const headers = { Authorization: `Bearer ${secret("DESK_TOKEN")}` };
  for (const { id, title, open } of JSON.parse(await (await fetch(url, { headers })).text()))
    if (open && title.toUpperCase() === request.title.toUpperCase())
      return { id: +id, created: false };
  const filed = await fetch(url, { method: "POST", headers, body: JSON.stringify(request) });
  return { ...((await filed.json()) as { id: number }), created: true };
}
