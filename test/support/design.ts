import { onTestFinished } from "vitest";
import { startModelServer } from "./model-server.js";

export const TASK = {
  name: "double",
  purpose: "Doubles a number.",
  request: "{ n: number }",
};

/** The source of a tool for TASK whose result is `expression`. */
export const sourceOf = (expression) =>
  `export type Request = { n: number };\n\n/** Twice n. */\nexport function run({ n }: Request): number {\n  return ${expression};\n}\n`;

/** An author's reply with that source. */
export const code = (expression) => `Here it is.\n\n\`\`\`ts\n${sourceOf(expression)}\`\`\``;

/** A tester's reply, from pairs of n and the result. */
export const cases = (...pairs) =>
  JSON.stringify({
    cases: pairs.map(([n, expected]) => ({ name: `n is ${n}`, request: { n }, expected })),
  });

function partOf(prompt) {
  if (prompt.startsWith("You write test cases")) return "tester";
  if (prompt.startsWith("You review a tool")) return "reviewer";
  return prompt.includes("# An independent implementation") ? "second" : "author";
}

/**
 * A loopback endpoint that plays the author, second author, tester and reviewer from a script. A
 * list is used up in order, and a single reply repeats. Each call costs $0.002.
 */
export async function designServer(script) {
  const prompts = { author: [], second: [], tester: [], reviewer: [] };
  const server = await startModelServer(({ prompt }) => {
    const part = partOf(prompt);
    const turn = prompts[part].push(prompt) - 1;
    const reply = Array.isArray(script[part]) ? script[part][turn] : script[part];
    if (reply === undefined) throw new Error(`No reply ${turn + 1} for the ${part}`);
    return typeof reply === "function" ? reply(prompt) : reply;
  });
  onTestFinished(() => server.close());
  const { baseURL, requests } = server;
  return {
    prompts,
    requests,
    options: { model: "scripted", baseURL, price: { input: 10, output: 20 } },
    flags: ["--model", "scripted", "--base-url", baseURL, "--price", "10,20"],
  };
}
