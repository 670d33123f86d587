import { setTimeout as realSleep } from "node:timers/promises";
import { afterAll, expect, test, vi } from "vitest";
import { served } from "./support.js";

// Before any request: the HTTP client keeps the first timer that it makes, so this has its own file.
vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
afterAll(() => void vi.useRealTimers());

test("a local model may be silent for twenty minutes, before its headers and after them", async () => {
  const { ask, requests } = await served(async (_, response) => {
    await vi.advanceTimersByTimeAsync(1_200_000);
    response.write(" ");
    await realSleep(100);
    await vi.advanceTimersByTimeAsync(1_200_000);
    response.end(JSON.stringify({ choices: [{ message: { content: "At last" } }] }));
  });
  expect((await ask()).text).toBe("At last");
  expect(requests).toHaveLength(1);
});
