import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import type { Readable } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import { errnoOf, Failure, formatBytes, MAX, messageOf, throwIfAborted, untilAborted } from "#core";

interface Invocation {
  /** The model's name, for messages. */
  name: string;
  program: string;
  args: string[];
  input: string;
  signal: AbortSignal;
}

const STDERR_SHOWN = 1000;
const WINDOWS = process.platform === "win32";

const running = new Set<ChildProcess>();
process.on("exit", () => running.forEach(endTree));

/** Returns what the program prints. However this ends, the program and its children end too. */
export async function runProgram(invocation: Invocation): Promise<string> {
  const { name, program, args, input, signal } = invocation;
  throwIfAborted(signal);
  // Detached, it leads a process group, which can be ended as one.
  const child = spawn(program, args, { detached: !WINDOWS, windowsHide: true });
  running.add(child);
  // A child that it leaves behind would hold the pipes open.
  child.once("exit", () => endTree(child));
  try {
    await once(child, "spawn");
    // A program that exits without reading breaks the pipe. Its exit code says more.
    child.stdin.on("error", () => {}).end(input);
    const ended = Promise.all([readAll(child.stdout), readEnd(child.stderr), once(child, "close")]);
    const [stdout, stderr, [code, killer]] = await untilAborted(ended, signal);
    if (code === 0 && stdout.trim()) return stdout;
    const how = code === 0 ? "printed nothing" : `ended with ${killer ?? `code ${code}`}`;
    throw new Error(stderr ? `it ${how}. Its error output ends:\n${stderr}` : `it ${how}.`);
  } catch (thrown) {
    throwIfAborted(signal);
    const missing = `${program} was not found. Install it, or give its full path.`;
    const cause = errnoOf(thrown) === "ENOENT" ? missing : messageOf(thrown);
    throw new Failure("model_error", `The model command ${name} failed: ${cause}`, { model: name });
  } finally {
    endTree(child);
  }
}

async function readAll(stream: Readable): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > MAX.payloadBytes)
      throw new Error(`it printed over ${formatBytes(MAX.payloadBytes)}.`);
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

async function readEnd(stream: Readable): Promise<string> {
  let end = "";
  for await (const text of stream.setEncoding("utf8")) end = (end + text).slice(-STDERR_SHOWN);
  return stripVTControlCharacters(end)
    .replace(/[^\P{C}\n\t]/gu, "")
    .trim();
}

/** Acts once, because the system may give the id of an ended process to another. */
function endTree(child: ChildProcess): void {
  if (!running.delete(child) || child.pid === undefined) return;
  if (WINDOWS) {
    if (child.exitCode === null) spawnSync("taskkill", ["/pid", String(child.pid), "/t", "/f"]);
    return;
  }
  try {
    process.kill(-child.pid, "SIGKILL");
  } catch {
    // Nothing of the group is left.
  }
}
