import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { save, staged, testToolbox } from "../../../../test/support/toolbox.js";
import {
  accept,
  connect,
  DOUBLE,
  eventually,
  GENERATIONS,
  serverArgs,
  startHttp,
  textOf,
} from "./support.js";

const BUSY = `import { writeFile } from "std:fs";
export type Request = { fail?: boolean };
export const permissions = { write: ["pulse.txt"] };
export async function run({ fail }: Request): Promise<null> {
  if (fail) throw new Error("out of ink");
  for (;;) {
    await writeFile("pulse.txt", "alive");
    console.log("beating");
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
}`;

const pairs = GENERATIONS.flatMap((generation) => [
  [generation, "stdio"],
  [generation, "http"],
]);

test.each(pairs)("the %s client works with the command over %s", async (generation, transport) => {
  const toolbox = testToolbox();
  await save(toolbox, "busy", BUSY);
  const target =
    transport === "http"
      ? await startHttp(toolbox, ["--author"])
      : { args: serverArgs(toolbox, ["--author"]) };
  const agent = await connect(generation, target, {
    person: () => accept({ decision: "approve" }),
  });

  expect((await agent.list())[0]).toMatchObject({
    name: "busy",
    description: "The busy tool.",
    inputSchema: { type: "object", properties: { fail: { type: "boolean" } } },
    annotations: { readOnlyHint: false },
  });
  expect(await agent.failure("busy", { fail: [] })).toMatch(/invalid_request.*request\.fail/);
  expect(await agent.failure("busy", { fail: true })).toMatch(/tool_error.*out of ink/);
  expect(await agent.failure("bussy", {})).toMatch(/not_found.*Did you mean busy/);

  // Cancelled at its first word of progress, the tool stops writing.
  const pulse = join(toolbox.workspace, "pulse.txt");
  const stop = new AbortController();
  const onprogress = ({ message }) => message === "beating" && stop.abort();
  await expect(agent.call("busy", {}, { signal: stop.signal, onprogress })).rejects.toThrow();
  expect(readFileSync(pulse, "utf8")).toBe("alive");
  await eventually(async () => {
    rmSync(pulse, { force: true });
    await setTimeout(500);
    return existsSync(pulse);
  }).toBe(false);

  const examples = [{ request: { n: 2 }, expected: 4 }];
  const draft = { name: "double", purpose: "Doubles a number.", source: DOUBLE, examples };
  expect(await agent.value("propose_tool", draft)).toMatchObject({ state: "saved", version: 1 });
  expect(agent.prompts).toEqual([expect.stringMatching(/1 passed[\s\S]*return n \* 2/)]);
  expect(staged(toolbox)).toEqual([]);
  await eventually(() => agent.changes).not.toEqual([]);

  const listed = (await agent.list()).find(({ name }) => name === "double");
  const result = await agent.call("double", { n: 21 });
  const old = generation === "old";
  expect(listed.annotations.readOnlyHint).toBe(true);
  expect(listed.outputSchema.type).toBe(old ? "object" : "number");
  expect(result.structuredContent).toEqual(old ? { result: 42 } : 42);
  expect(textOf(result)).toBe("42");

  // What this process saves, the server's can call at once, and tells its client of.
  agent.changes.length = 0;
  await save(toolbox, "twice", DOUBLE);
  expect(textOf(await agent.call("twice", { n: 4 }))).toBe("8");
  await eventually(() => agent.changes).not.toEqual([]);
});
