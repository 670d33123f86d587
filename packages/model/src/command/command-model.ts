import { basename } from "node:path";
import { stripVTControlCharacters } from "node:util";
import {
  errnoOf,
  Failure,
  formatBytes,
  invalidArgument,
  MAX,
  type Message,
  type Model,
  messageOf,
  type Price,
  throwIfAborted,
} from "#core";
import { runProcess } from "#system";
import { stripThinking } from "../replies/thinking.js";
import { parseOwnModel } from "../settings/own-model.js";
import { FREE } from "../settings/price.js";

const KEPT = { maxOutput: MAX.payloadBytes, stopWhenFull: true, stderrTail: 1000 };

export interface CommandModelOptions {
  /** Applied to token counts that are estimated from the text. Default: free. */
  price?: Price;
  /** Lets it answer a tool's `llm()`, and so lends the tool its powers. Default: `false`. */
  servesTools?: boolean;
  /** Default: the program's file name. */
  name?: string;
}

/**
 * A model made of any program that reads a prompt on stdin and prints the reply. `argv` is the
 * program and its arguments, which no shell sees. Throws if an argument is not valid.
 */
export function commandModel(argv: string[], options: CommandModelOptions = {}): Model {
  const [program, ...args] = Array.isArray(argv) ? argv : [];
  if (!program || !argv.every((word) => typeof word === "string" && !word.includes("\0"))) {
    throw invalidArgument("argv", 'a program and its arguments, such as ["llm", "-m", "x"]', argv);
  }
  const { name = basename(program), price = FREE, servesTools = false } = options;
  const complete: Model["complete"] = async ({ messages, signal }) => {
    try {
      const reply = await replyOf(program, args, promptOf(messages), signal);
      return { text: stripThinking(reply).trimEnd() };
    } catch (thrown) {
      throwIfAborted(signal);
      const missing = `${program} was not found. Install it, or give its full path.`;
      const cause = errnoOf(thrown) === "ENOENT" ? missing : messageOf(thrown);
      throw new Failure("model_error", `The model command ${name} failed: ${cause}`, {
        model: name,
      });
    }
  };
  return parseOwnModel({ name, price, servesTools, complete });
}

async function replyOf(
  file: string,
  args: string[],
  stdin: string,
  signal: AbortSignal,
): Promise<string> {
  const result = await runProcess({ file, args, stdin, ...KEPT }, signal);
  const { exitCode, stdout } = result;
  if (result.truncated) throw new Error(`it printed over ${formatBytes(KEPT.maxOutput)}.`);
  if (exitCode === 0 && stdout.trim()) return stdout.replace(/^\uFEFF/, "");
  const how =
    exitCode === 0 ? "printed nothing" : `ended with ${result.signal ?? `code ${exitCode}`}`;
  const stderr = stripVTControlCharacters(result.stderr)
    .replace(/[^\P{C}\n\t]/gu, "")
    .trim();
  throw new Error(stderr ? `it ${how}. Its error output ends:\n${stderr}` : `it ${how}.`);
}

/** A program keeps no conversation, so each call carries all of it. */
function promptOf(messages: Message[]): string {
  const isDialogue = messages.some(({ role }) => role === "assistant");
  const turns = messages.map(({ role, content }) =>
    isDialogue ? `[${role}]\n${content}` : content,
  );
  return `${turns.join("\n\n")}\n`;
}
