import { expect, test } from "vitest";
import { diffView } from "../src/terminal/views/source.js";
import { paintFor } from "../src/terminal/views/text.js";

test("a source with too many changes to compare is shown whole, and says so", () => {
  const lines = Array.from({ length: 600 }, (_, i) => `step(${i});`);
  const [notice, ...rows] = diffView(paintFor({}), lines.join("\n"), lines.toReversed().join("\n"));
  expect(notice).toBe("Over 1000 lines were added or removed, so this is the whole new source.");
  expect(rows).toHaveLength(600);
  expect(rows[0]).toContain("step(599);");
});
