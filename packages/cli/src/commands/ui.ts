import { onAbort } from "#core";
import { openToolbox } from "#toolkiln";
import type { CommandSpec } from "../command.js";
import {
  BRIDGE,
  flag,
  GUARD_FLAGS,
  MODEL_FLAGS,
  number,
  RECORD_FLAGS,
  TRUST_FLAGS,
} from "../flags/flags.js";
import { systemUser } from "../flags/options.js";
import type { Invocation } from "../invocation.js";
import { print } from "../output/report.js";
import { BUDGET } from "./design.js";

const PORT = 3930;

export const ui: CommandSpec = {
  usage: "ui",
  summary: "serve the workbench page, to review, write and run tools in a browser",
  flags: [
    flag("--port <number>", `default: ${PORT}; 0 takes a free one`, number),
    BUDGET,
    ...RECORD_FLAGS,
    ...GUARD_FLAGS,
    ...TRUST_FLAGS,
    BRIDGE,
    ...MODEL_FLAGS,
  ],
  examples: ["toolkiln ui", "toolkiln ui --port 4000 --env-file .env"],

  async run({ flags, options, signal }: Invocation<{ port?: number; budget?: number }>) {
    const { serveWorkbench } = await import("#web");
    const { port = PORT, budget, by = systemUser(), json } = flags;
    // A run that a person starts here is one that they may want to replay, or keep as a case.
    const record = flags.record ?? (process.env.TOOLKILN_RECORD ? undefined : "full");
    const designing: object = { budget };
    const toolbox = openToolbox({ ...options, ...designing, record, signal });
    try {
      const { addressWithToken: url, ...service } = await serveWorkbench(toolbox, { port, by });
      const lines = [`The workbench is at ${url}`, "Whoever has that address can approve tools."];
      print({ result: { ok: true, value: { url } }, lines }, Boolean(json));
      onAbort([signal], () => void service.close());
      await service.closed;
    } finally {
      await toolbox.close();
    }
    return undefined;
  },
};
