export const ADD = `export type Request = { a: number; b: number };

/** The sum of two numbers. */
export function run({ a, b }: Request): number {
  return a + b;
}
`;

export const MULTIPLY = ADD.replace("a + b", "a * b").replace("sum", "product");

export const GREETING = `import { env } from "std:env";
export type Request = {};
export const permissions = { env: ["GREETING"] };
export const run = () => env("GREETING") ?? "none";
`;

/** A tool that always gives this value. */
export const constant = (value) =>
  `export type Request = {};\nexport const run = () => ${JSON.stringify(value)};\n`;

/** A tool that evaluates `expression`, and may call these tools. */
export const calling = (tools, expression, more = "") => `import { call } from "std:tools";
export type Request = {};
export const permissions = { tools: ${JSON.stringify(tools)}${more} };
export async function run() {
  return ${expression};
}
`;
