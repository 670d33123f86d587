import { basename } from "node:path";
import { invalidArgument, type Message, type Model, type Price } from "#core";
import { stripThinking } from "../replies/thinking.js";
import { parseOwnModel } from "../settings/own-model.js";
import { FREE } from "../settings/price.js";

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
    const { runProgram } = await import("./program.js");
    const output = await runProgram({ name, program, args, input: promptOf(messages), signal });
    return { text: stripThinking(output).trimEnd() };
  };
  return parseOwnModel({ name, price, servesTools, complete });
}

/** A program keeps no conversation, so each call carries all of it. */
function promptOf(messages: Message[]): string {
  const isDialogue = messages.some(({ role }) => role === "assistant");
  const turns = messages.map(({ role, content }) =>
    isDialogue ? `[${role}]\n${content}` : content,
  );
  return `${turns.join("\n\n")}\n`;
}
