import type { Attributes, Span, TracerProvider } from "@opentelemetry/api";
import { isRecord } from "#core";

/**
 * Where every copy of @opentelemetry/api 1.x finds the SDK. Going there costs a program with no SDK
 * nothing, and works whichever copy the SDK registered with.
 */
const REGISTRY = Symbol.for("opentelemetry.js.api.1");
const ERROR = 2;

/** Runs `work` in a span, if there is an SDK. A span gets an error's code, and never its message. */
export function inSpan<T>(
  name: string,
  attributes: () => Attributes,
  work: () => Promise<T>,
): Promise<T> {
  const provider: TracerProvider | undefined = Reflect.get(globalThis, REGISTRY)?.trace;
  if (!provider) return work();
  return provider.getTracer("toolkiln").startActiveSpan(name, async (span: Span) => {
    try {
      return await work();
    } catch (thrown) {
      const code = isRecord(thrown) && typeof thrown.code === "string" ? thrown.code : "error";
      if (code !== "paused") span.setAttribute("error.type", code).setStatus({ code: ERROR });
      throw thrown;
    } finally {
      span.setAttributes(attributes()).end();
    }
  });
}
