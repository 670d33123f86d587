import { findBlocks } from "./fences.js";
import { CODE_LINE } from "./syntax.js";

const OPENING = /^\s*<(think|thinking|thought)>/i;
const LONE_CLOSING = "</think>";
const LONE_BACKTICK = /(?<!`)`(?!`)/;

/**
 * A reply without the thinking that comes before its answer. Tags further on are the answer's own
 * text. Thinking that never ends leaves no answer.
 */
export function stripThinking(text: string): string {
  let answer = text;
  for (let opening = OPENING.exec(answer); opening; opening = OPENING.exec(answer)) {
    answer = afterClosing(answer, opening[1] as string).trimStart();
  }
  return answer === text ? afterLoneClosing(text) : answer;
}

/** The thinking may itself quote the closing tag, when the task is about such tags. */
function afterClosing(text: string, tag: string): string {
  const unquoted = new RegExp(`(?<!["'\`])</${tag}>|</${tag}>(?!["'\`])`, "i");
  const closing = unquoted.exec(text) ?? new RegExp(`</${tag}>`, "i").exec(text);
  return closing ? text.slice(closing.index + closing[0].length) : "";
}

/** Some chat templates put the opening tag in the prompt, so that a reply has only the closing one. */
function afterLoneClosing(text: string): string {
  const at = text.indexOf(LONE_CLOSING);
  if (at < 0 || !isThinking(text.slice(0, at))) return text;
  if (findBlocks(text).some(({ start, end }) => start < at && at < end)) return text;
  return text.slice(at + LONE_CLOSING.length).trimStart();
}

/** Whether this is prose that has come to an end, and not code or a sentence that mentions a tag. */
function isThinking(before: string): boolean {
  const opening = before.trimStart();
  if (before.includes("<think>") || /^[{["]/.test(opening) || CODE_LINE.test(opening)) return false;
  const lastLine = before.slice(before.lastIndexOf("\n") + 1);
  const hasEnded = lastLine === "" || /[.!?。！？]$/.test(lastLine);
  const isQuoted = isOdd(before, LONE_BACKTICK) || isOdd(lastLine, /"/);
  return (
    hasEnded && !isQuoted && !/^\s*\*|\/[/*]/.test(lastLine) && !CODE_LINE.test(lastLine.trim())
  );
}

/** Escaped marks are not counted. */
function isOdd(text: string, mark: RegExp): boolean {
  return text.replace(/\\./g, "").split(mark).length % 2 === 0;
}
