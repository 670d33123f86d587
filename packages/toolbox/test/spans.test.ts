import { SpanStatusCode } from "@opentelemetry/api";
import { expect, test } from "vitest";
import { startService } from "../../../test/support/service.js";
import { startTracing } from "../../../test/support/spans.js";
import { save, testToolbox } from "../../../test/support/toolbox.js";
import { tool } from "./sealed-support.js";

test("runs and effects nest under the span of their own caller, and say no more than a summary", async () => {
  const { host, url } = await startService();
  const box = testToolbox();
  await save(
    box,
    "inner",
    tool({ net: [host] }, `await fetch("${url}/?private"); throw new Error("private");`),
  );
  const { meta } = await save(
    box,
    "outer",
    tool({ tools: ["inner"] }, 'return call("inner", {}).catch(() => 1);'),
  );
  const { tracer, spans } = startTracing();
  const [first] = await Promise.all(
    ["ada", "grace"].map((caller) =>
      tracer.startActiveSpan(caller, (span) => box.runTool("outer").finally(() => span.end())),
    ),
  );

  const byId = new Map(spans().map((span) => [span.spanContext().spanId, span]));
  const pathOf = (span) =>
    span ? [...pathOf(byId.get(span.parentSpanContext?.spanId)), span.name] : [];
  const found = new Map(spans().map((span) => [pathOf(span).join(" > "), span]));
  const deepest = "run outer > std::call > run inner > std::fetch";
  expect([...found.keys()]).toEqual(
    expect.arrayContaining([`ada > ${deepest}`, `grace > ${deepest}`]),
  );
  expect(found.size).toBe(10);

  expect(found.get("ada > run outer")).toMatchObject({
    status: { code: SpanStatusCode.UNSET },
    attributes: { "toolkiln.run.id": first.runId, "toolkiln.tool.digest": meta.digest },
  });
  expect(found.get("ada > run outer > std::call > run inner")).toMatchObject({
    status: { code: SpanStatusCode.ERROR },
    attributes: { "error.type": "tool_error" },
  });
  expect(found.get(`ada > ${deepest}`).attributes).toEqual({
    "toolkiln.effect.operation": "GET",
    "toolkiln.effect.target": host,
    "toolkiln.effect.decision": "allowed",
  });
  const told = spans().map(({ attributes, status, events }) => [attributes, status, events]);
  expect(JSON.stringify(told)).not.toContain("private");
});
