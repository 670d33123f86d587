import { expect, test } from "vitest";
import { inTerminal, KEYS, toolkiln } from "../../../test/support/cli.js";
import { sourceOf } from "../../../test/support/design.js";
import { okValue, save, testToolbox } from "../../../test/support/toolbox.js";

test("ui prints an address with its token, records runs in full under --by, and ends at Ctrl-C", async () => {
  const box = testToolbox();
  await save(box, "double", sourceOf("n * 2"));
  const env = { TOOLKILN_UI_TOKEN: "a-token-of-my-own" };
  const session = inTerminal(box, ["ui", "--port", "0", "--by", "ada"], env);
  const { origin, port, hash } = new URL(/http:\S+/.exec(await session.sees("can approve"))[0]);
  expect(hash).toBe("#token=a-token-of-my-own");

  const headers = { authorization: "Bearer a-token-of-my-own" };
  await fetch(`${origin}/api/tools/double/run`, { method: "POST", headers, body: '{"n":2}' });
  expect(okValue(await box.listRuns())).toMatchObject([{ by: "ada", result: 4 }]);
  expect((await toolkiln(box, ["ui", "--port", port])).stderr).toContain("Choose another port");
  const weak = await toolkiln(box, ["ui", "--port", "0"], { env: { TOOLKILN_UI_TOKEN: "short" } });
  expect([weak.status, weak.stderr]).toEqual([2, expect.stringContaining("16 or more")]);

  session.press(KEYS.ctrlC);
  expect(await session.exited).toBe(0);
});
