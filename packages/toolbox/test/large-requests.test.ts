import { expect, test } from "vitest";
import { errorOf, okValue, save, testToolbox } from "../../../test/support/toolbox.js";

test("a request that is too long for the host's thread is validated as the tool gets it", async () => {
  const box = testToolbox();
  const source = `export type Request = { rows: { at: string }[] };
export const run = ({ rows }: Request) => rows.at(-1);`;
  await save(box, "last", source);
  const rows = Array.from({ length: 30_000 }, () => ({ at: new Date(0), dropped: undefined }));

  expect(okValue(await box.runTool("last", { rows }))).toEqual({ at: "1970-01-01T00:00:00.000Z" });
  const refused = await box.runTool("last", { rows: [...rows, { at: 1 }] });
  expect(errorOf(refused, "invalid_request")).toMatchObject({
    details: {
      issues: [{ path: "request.rows[30000].at", message: "must be string, but it is 1" }],
    },
  });
});

test("a run that waits for a slow pattern can be aborted", async () => {
  const box = testToolbox();
  const source = `export type Request = {
  /** @pattern ^(b+)+$ */
  text: string;
};
export const run = ({ text }: Request) => text;`;
  await save(box, "slow", source);
  const stop = new AbortController();
  const request = { text: `${"b".repeat(64)}!` };
  const runs = [1, 2, 3].map(() => box.runTool("slow", request, { signal: stop.signal }));
  await Promise.race(runs);
  stop.abort();

  const codes = (await Promise.all(runs)).map((outcome) => outcome.error?.code);
  expect(codes.sort()).toEqual(["aborted", "aborted", "invalid_request"]);
});
