// Ways to run the small tool, each with fresh globals every time, and each as its makers show it.

import { unwrap } from "#core";
import { type Evaluate, loadPeer, type TanStack, type Vercel } from "../harness/peers.js";
import type { Place } from "../harness/product.js";
import { EXPRESSION, REQUEST, RESULT, SMALL_TOOL } from "../harness/small-tool.js";
import { watched } from "../harness/stalls.js";
import { type Sampler, timed } from "../harness/timing.js";

const FUNCTION_BODY = `return ${EXPRESSION};`;

/** Each does what a program would do once, and returns what it would do for every run. */
const RUNNERS = {
  async toolkiln(place: Place) {
    const toolbox = (await import("../harness/product.js")).openToolbox(place);
    return watched(async () => unwrap(await toolbox.runTool(SMALL_TOOL.name, REQUEST)));
  },

  /** The synchronous calls are the quickest that isolated-vm has. */
  async isolate() {
    const { Isolate } = (await import("isolated-vm")).default;
    return async () => {
      const isolate = new Isolate({ memoryLimit: 128 });
      const result = isolate.createContextSync().evalSync(EXPRESSION, { copy: true });
      isolate.dispose();
      return result;
    };
  },

  async run() {
    const { run } = await loadPeer<Vercel>("run");
    return async () => (await run({ source: FUNCTION_BODY })).value;
  },

  async "@tanstack/ai-isolate-node"() {
    const peer = await loadPeer<TanStack>("@tanstack/ai-isolate-node");
    const driver = peer.createNodeIsolateDriver();
    return async () => {
      const context = await driver.createContext({ bindings: {} });
      const { value } = await context.execute(FUNCTION_BODY);
      await context.dispose();
      return value;
    };
  },

  async "@utcp/code-mode"() {
    type Clients = { create(): Promise<{ callToolChain: Evaluate<"result"> }> };
    const peer = await loadPeer<{ CodeModeUtcpClient: Clients }>("@utcp/code-mode");
    const client = await peer.CodeModeUtcpClient.create();
    return async () => (await client.callToolChain(FUNCTION_BODY)).result;
  },
} satisfies Record<string, (place: Place) => Promise<() => Promise<unknown>>>;

export type Runner = keyof typeof RUNNERS;

let sample: Sampler | undefined;

/** A process serves the one runner that it is first asked for. */
export async function timeRuns(runner: Runner, place: Place, count: number): Promise<number[]> {
  sample ??= timed(await RUNNERS[runner](place), RESULT);
  return sample(count);
}
