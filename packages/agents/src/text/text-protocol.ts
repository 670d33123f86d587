import { invalidArgument, isRecord } from "#core";
import { errorText } from "../tools/answer-text.js";
import type { AgentTools, CallOptions } from "../tools/types.js";
import { type Tag, TagScanner } from "./tag-scanner.js";
import { promptFor, resultElement } from "./wording.js";

/** A piece of the model's reply, or the result of the call that the reply has just made. */
export type TextEvent =
  { type: "text"; text: string } | { type: "result"; name: string; ok: boolean; text: string };

/** `content` is text, or a list of parts of which those of type `text` are read. */
interface HistoryMessage {
  role: string;
  content?: unknown;
}

/** Tool calls as tags in plain text, such as `<add {"a": 1}>`. They run in the order written. */
export interface TextProtocol {
  /** For the system prompt: how to call a tool, and the tools as they are now. */
  prompt(options?: CallOptions): Promise<string>;
  /** The results of a reply's calls, to send as the next message, or `""` if it made none. */
  answer(reply: string, options?: CallOptions): Promise<string>;
  /** What to add to a history. Only its last message is read, and only if the assistant wrote it. */
  answer(
    history: readonly HistoryMessage[],
    options?: CallOptions,
  ): Promise<{ role: "user"; content: string }[]>;
  /** Passes a reply on as it comes, and runs each call as soon as its tag closes. */
  stream(
    chunks: AsyncIterable<string> | Iterable<string>,
    options?: CallOptions,
  ): AsyncGenerator<TextEvent>;
}

/** For models that have no function calling. */
export function forText(tools: AgentTools): TextProtocol {
  async function answer(
    given: string | readonly HistoryMessage[],
    options?: CallOptions,
  ): Promise<unknown> {
    const reply = typeof given === "string" ? given : lastReply(given);
    const results: string[] = [];
    for await (const event of runTags(tools, [reply], options)) {
      if (event.type === "result") results.push(event.text);
    }
    const content = results.join("\n");
    if (typeof given === "string") return content;
    return content ? [{ role: "user", content }] : [];
  }

  return {
    prompt: async (options) => promptFor(await tools.list(options)),
    answer: answer as TextProtocol["answer"],
    stream: (chunks, options) => runTags(tools, chunks, options),
  };
}

async function* runTags(
  tools: AgentTools,
  chunks: AsyncIterable<string> | Iterable<string>,
  options?: CallOptions,
): AsyncGenerator<TextEvent> {
  const scanner = new TagScanner();
  for await (const chunk of chunks) {
    if (typeof chunk !== "string") throw invalidArgument("chunk", "text", chunk);
    let passed = 0;
    for (let i = 0; i < chunk.length; i++) {
      const tag = scanner.read(chunk.charAt(i));
      if (!tag) continue;
      yield { type: "text", text: chunk.slice(passed, i + 1) };
      passed = i + 1;
      yield await runTag(tools, tag, options);
    }
    if (passed < chunk.length) yield { type: "text", text: chunk.slice(passed) };
  }
  const unfinished = scanner.end();
  if (unfinished) yield await runTag(tools, unfinished, options);
}

const UNCLOSED = errorText({
  code: "invalid_request",
  message: "The tag was never closed, so nothing ran. Write it again, ending in }>.",
});

async function runTag(tools: AgentTools, tag: Tag, options?: CallOptions): Promise<TextEvent> {
  const { name, json, closed } = tag;
  const { ok, text } = closed
    ? await tools.call(name, json, options)
    : { ok: false, text: UNCLOSED };
  return { type: "result", name, ok, text: resultElement(name, text) };
}

function lastReply(history: readonly HistoryMessage[]): string {
  if (!Array.isArray(history))
    throw invalidArgument("reply", "text or a list of messages", history);
  const last: HistoryMessage | undefined = history.at(-1);
  if (last?.role !== "assistant") return "";
  const textOf = (part: unknown): unknown =>
    isRecord(part) ? (part.type === "text" ? part.text : "") : part;
  return [last.content].flat().map(textOf).join("");
}
