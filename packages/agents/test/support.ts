import { onTestFinished } from "vitest";
import { startModelServer } from "../../../test/support/model-server.js";
import { testToolbox } from "../../../test/support/toolbox.js";
import { agentTools } from "../src/entries/agents.js";

export const STRING = { type: "string" };
export const NUMBER = { type: "number" };

/** A closed object. Every field is required unless `required` says otherwise. */
export function object(properties, required = Object.keys(properties)) {
  return { type: "object", properties, required, additionalProperties: false };
}

/** An external tool that returns the request that reached it. */
export function echo(requestSchema = { type: "object" }, more = {}) {
  return { description: "Repeats its request.", requestSchema, run: (request) => request, ...more };
}

/** Agent tools over a toolbox that has only these external tools. */
export function offering(external, options = {}) {
  return agentTools(testToolbox({ external }), options);
}

/** A loopback model that gives these answers in turn, and is closed when the test ends. */
export async function modelSaying(...answers) {
  const server = await startModelServer(({ index }) => answers[index]);
  onTestFinished(() => server.close());
  return server;
}
