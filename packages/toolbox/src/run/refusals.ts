import { type EffectLayer, isFailure, type ToolkilnError } from "#core";
import type { Host } from "../host/host.js";
import type { Program } from "./execute.js";

/** A package that fetches turns a refusal into an error of its own, such as "Network Error". */
export class RefusedFetches {
  private first?: ToolkilnError;

  readonly layer: EffectLayer = (call, next) =>
    call.operation !== "fetch"
      ? next(call)
      : next(call).catch((thrown: unknown) => {
          if (isFailure(thrown, "denied")) this.first ??= thrown.toError();
          throw thrown;
        });

  /** With no `net` at all, the refusal is why the run failed. With some, it only may be. */
  causeOf(error: ToolkilnError, { permissions }: Program, host: Host): ToolkilnError {
    if (error.code !== "tool_error" || !this.first) return error;
    if (!permissions.net?.length) return this.first;
    if (!error.message.includes(this.first.message)) host.note(this.first.message);
    return error;
  }
}
