import { existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, onTestFinished } from "vitest";
import { temporaryToolbox } from "#toolkiln";

/** A temporary toolbox that is closed when the test ends. It accepts drafts unless told otherwise. */
export function testToolbox(options = {}) {
  const toolbox = temporaryToolbox(options);
  onTestFinished(() => toolbox.close());
  return toolbox;
}

/** Lets a toolbox's tools import the packages that this repository has. */
export function withPackages(toolbox) {
  mkdirSync(toolbox.dir, { recursive: true });
  symlinkSync(resolve("node_modules"), join(toolbox.dir, "node_modules"), "junction");
  return toolbox;
}

/** The value of a result that must have succeeded. */
export function okValue(result) {
  if (!result.ok) throw new Error(`${result.error.code}: ${result.error.message}`);
  return result.value;
}

/** The error of a result that must have failed with this code. */
export function errorOf(result, code) {
  expect(result.ok ? { succeeded: result.value } : result.error).toMatchObject({ code });
  return result.error;
}

/** Saves a tool, which must succeed. */
export async function save(toolbox, name, source, more = {}) {
  return okValue(await toolbox.writeTool({ name, purpose: `The ${name} tool.`, source, ...more }));
}

/** A handler that answers nothing, and keeps what it was asked in `seen`. */
export function recorder() {
  const seen = [];
  const handler = (interrupt) => void seen.push(interrupt);
  const dataOf = (effect) => seen.filter((one) => one.effect === effect).map(({ data }) => data);
  return Object.assign(handler, { seen, dataOf });
}

/** A handler that gives one answer to one effect. */
export function on(effect, decision) {
  return (interrupt) => (interrupt.effect === effect ? decision : undefined);
}

/** What is left in a toolbox's staging folder. */
export function staged({ dir }) {
  const staging = join(dir, "staging");
  return existsSync(staging) ? readdirSync(staging).filter((name) => name !== ".gitignore") : [];
}
