import { expect } from "vitest";
import { valueFrom } from "./tools.js";

const AsyncFunction = (async () => {}).constructor;

/** Calls a function, given as source, on each input: in the isolate, and here in Node. */
export async function expectLikeNode(source: string, inputs: unknown[] = [null]) {
  const body = `
    const tried = async (step) => { try { return await step(); } catch (e) { return "threw " + e.name; } };
    const outcomes = [];
    for (const input of request) outcomes.push([input, await tried(() => (${source})(input))]);
    return JSON.stringify(outcomes);`;
  const inNode = JSON.parse(await AsyncFunction("request", body)(inputs));
  expect(JSON.parse(`${await valueFrom(body, { request: inputs })}`)).toEqual(inNode);
  expect(inNode.some(([, outcome]) => !/^threw /.test(outcome))).toBe(true);
}

/** The same for expressions that need no input. */
export function expectEachLikeNode(...expressions: string[]) {
  const steps = expressions.map((text) => `${JSON.stringify(text)}: async () => (${text})`);
  return expectLikeNode(`(text) => ({ ${steps.join(",\n")} })[text]()`, expressions);
}
