import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { stripVTControlCharacters } from "node:util";
import { spawn as spawnInTerminal } from "@lydell/node-pty";
import { expect, onTestFinished } from "vitest";

export const CLI = join(import.meta.dirname, "../../dist/cli.js");

const settingFor = ({ dir, home, workspace }, env) => ({
  cwd: workspace,
  env: { ...process.env, TOOLKILN_DIR: dir, TOOLKILN_HOME: home, ...env },
});

/** Runs the command on a test's toolbox, in its workspace, with no terminal. */
export async function toolkiln(toolbox, args, { input = "", env = {} } = {}) {
  const child = spawn(process.execPath, [CLI, ...args], settingFor(toolbox, env));
  child.stdin.on("error", () => {}).end(input);
  const [stdout, stderr, [status]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "close"),
  ]);
  return {
    status,
    stdout,
    stderr,
    get json() {
      return JSON.parse(stdout);
    },
  };
}

export const KEYS = {
  enter: "\r",
  down: "\u001b[B",
  escape: "\u001b",
  ctrlC: "\u0003",
  ctrlD: "\u0004",
};

/** Runs the command in a pseudo-terminal, and plays the person at it. */
export function inTerminal(toolbox, args, env = {}) {
  const child = spawnInTerminal(process.execPath, [CLI, ...args], {
    name: "xterm",
    cols: 120,
    rows: 50,
    ...settingFor(toolbox, { NO_COLOR: "", ...env }),
  });
  let raw = "";
  let read = 0;
  let running = true;
  child.onData((data) => {
    raw += data;
  });
  const exited = new Promise((resolve) =>
    child.onExit(({ exitCode }) => resolve(exitCode)),
  ).finally(() => {
    running = false;
  });
  onTestFinished(() => running && child.kill("SIGKILL"));
  const unread = () => stripVTControlCharacters(raw.slice(read));

  /** Waits for some text, and gives all that has appeared since the last key. */
  async function sees(wanted) {
    await expect.poll(unread, { timeout: 60_000, interval: 20 }).toMatch(wanted);
    return unread();
  }

  function press(keys) {
    read = raw.length;
    child.write(keys);
  }

  /** Moves a menu's cursor down to an entry, and picks it. */
  async function pick(entry) {
    for (;;) {
      const [, current] = [...(await sees(/❯ +.+\r/)).matchAll(/❯ +(.+)\r/g)].at(-1);
      if (current.startsWith(entry)) return press(KEYS.enter);
      press(KEYS.down);
    }
  }

  async function answer(prompt, line) {
    await sees(prompt);
    press(line + KEYS.enter);
  }

  return {
    sees,
    press,
    pick,
    answer,
    exited,
    raw: () => raw,
    kill: (signal) => child.kill(signal),
  };
}
