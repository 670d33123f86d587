import { messageOf } from "#core";
import { queuedRuns } from "#sandbox";
import { countUse, readSettings, type StoredTool } from "#store";
import type { Host } from "../host/host.js";

/** With this many runs queued, no worker goes idle while callers wait to share one write. */
const LONG_QUEUE = 16;
const GATHER_MS = 10;

/** Counts one use in meta.json. A count that is declined, or that fails, never fails the run. */
export async function recordUse(host: Host, { name, dir }: StoredTool): Promise<void> {
  try {
    const wanted = host.options.recordUse ?? (await readSettings(host.root)).recordUse ?? true;
    if (!wanted) return;
    const consented = await host.consents({
      effect: "std::toolbox::recordUse",
      message: `Count a use of ${name}`,
      data: { dir, name },
      fallback: "proceed",
    });
    if (consented) await countUse(host.root, name, queuedRuns() >= LONG_QUEUE ? GATHER_MS : 0);
  } catch (thrown) {
    host.emit({
      type: "note",
      message: `This use of ${name} was not counted: ${messageOf(thrown)}`,
    });
  }
}
