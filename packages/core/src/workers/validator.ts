// The thread that validates what would hold up the host: long texts, wide schemas, slow patterns.
import { parentPort } from "node:worker_threads";
import { messageOf } from "../errors.js";
import { validatorForText } from "../validation.js";
import type { Validation, Verdict } from "../validation-thread.js";

parentPort?.on("message", async (job: Validation) => parentPort?.postMessage(await answer(job)));

async function answer({ schema, text, root }: Validation): Promise<Verdict> {
  try {
    const validate = await validatorForText(schema);
    return { issues: validate(JSON.parse(text), root, Buffer.byteLength(text)) };
  } catch (thrown) {
    return { schemaFault: messageOf(thrown) };
  }
}
