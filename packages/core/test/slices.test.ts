import { expect, test, vi } from "vitest";
import { sliced } from "#core";

test("a long step that rejects is its caller's to handle, and no unhandled rejection", async () => {
  const unhandled = vi.fn();
  process.once("unhandledRejection", unhandled);
  const step = async () => {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
    throw new Error("failed");
  };
  await expect(sliced(step)).rejects.toThrow("failed");
  process.off("unhandledRejection", unhandled);
  expect(unhandled).not.toHaveBeenCalled();
});
