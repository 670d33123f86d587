import { expect, test, vi } from "vitest";
import { askJson } from "../src/steps/ask-json.js";

test("a reply with a number that would be rounded is asked for again, with the reason", async () => {
  const replies = ['{"id": 1234567890123456789}', '{"id": "1234567890123456789"}'];
  const complete = vi.fn(async () => ({ text: replies.shift() }));
  expect(await askJson({ complete }, "tester", [], (json) => json?.id)).toBe("1234567890123456789");
  expect(complete.mock.calls[1][1].at(-1).content).toContain("Send it as text");
});
