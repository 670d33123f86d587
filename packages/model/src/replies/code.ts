import { normalizeText } from "#core";
import { type Block, findBlocks } from "./fences.js";
import { CODE_LINE, DECLARES_REQUEST, EXPORTS_RUN, SENTENCE, STATEMENT_END } from "./syntax.js";
import { stripThinking } from "./thinking.js";

const SCRIPT_LANGUAGE = /^([cm]?[jt]sx?|typescript|javascript)$/;

/**
 * The tool's source in an author's reply, with LF line ends and one at its end. `undefined` when
 * the reply has no code. Code that lacks `run` is still returned, so that the check can say so.
 */
export function extractCode(text: string): string | undefined {
  const reply = stripThinking(normalizeText(text));
  const blocks = findBlocks(reply);
  const code = blocks
    .flatMap(unwrap)
    .filter(isCode)
    .map((block) => block.text);
  // Tildes in unfenced code are part of a template, where backticks cannot be.
  const beforeFences = reply.slice(0, blocks.find(({ fence }) => fence.startsWith("`"))?.start);
  const source = wholeTool(code) ?? unfencedTool(beforeFences) ?? longest(code);
  return source?.trim() ? `${source.replace(/^\s*\n/, "").trimEnd()}\n` : undefined;
}

/** Some models fence their whole reply. */
function unwrap(block: Block): Block[] {
  const inner = /^(md|markdown)$/.test(block.language) ? findBlocks(block.text) : [];
  return inner.length > 0 ? inner : [block];
}

function isCode({ language, text }: Block): boolean {
  if (SCRIPT_LANGUAGE.test(language)) return true;
  return language !== "diff" && text.split("\n").some((line) => CODE_LINE.test(line));
}

/** A model that corrects itself gives its best draft last. One that explains may give it in parts. */
function wholeTool(code: string[]): string | undefined {
  const whole = code.findLast((text) => EXPORTS_RUN.test(text) && DECLARES_REQUEST.test(text));
  if (whole) return whole;
  const last = code.findLastIndex((text) => EXPORTS_RUN.test(text));
  if (last < 0) return undefined;
  const parts = code.slice(0, last).filter((text) => !EXPORTS_RUN.test(text));
  return parts.some((text) => DECLARES_REQUEST.test(text))
    ? [...parts, code[last]].join("\n\n")
    : code[last];
}

/** From the first line of code to the first sentence after its last statement. */
function unfencedTool(text: string): string | undefined {
  const lines = text.trimStart().split("\n");
  const first = lines.findIndex((line) => CODE_LINE.test(line));
  if (first < 0) return undefined;
  const last = lines.findLastIndex((line) => CODE_LINE.test(line) || STATEMENT_END.test(line));
  const talk = lines.findIndex((line, index) => index > last && SENTENCE.test(line));
  const source = lines.slice(first, talk < 0 ? undefined : talk).join("\n");
  return /^export |\bfunction run\b/m.test(source) || EXPORTS_RUN.test(source) ? source : undefined;
}

function longest(texts: string[]): string | undefined {
  return texts.toSorted((a, b) => b.length - a.length)[0];
}
