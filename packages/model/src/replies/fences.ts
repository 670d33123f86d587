/** A fenced block of a reply. One that is never closed runs to the reply's end. */
export interface Block {
  fence: string;
  /** The first word of its label, in lower case. */
  language: string;
  text: string;
  /** Where it lies in the reply, with its fences. */
  start: number;
  end: number;
}

interface Line {
  text: string;
  start: number;
  /** Inside a block comment, where a fence belongs to the code's own documentation. */
  commented: boolean;
}

const OPENER = /^([ \t]*)(`{3,}(?!`)|~{3,}(?!~))([^`]*)$/;
/** Models sometimes open a block at the end of a sentence, or close one after the last brace. */
const LATE_OPENER = /^()\p{L}[^`"/]*[:.] ?(`{3,})(\w+)\s*$/u;
const EARLY_CLOSER = /^(?!\s*\*|.*\/\/)(.*[};\]])`{3,}\s*$/;

/** Markdown's fences, read with allowance for how models really write them. */
export function findBlocks(reply: string): Block[] {
  const lines = linesOf(reply).values();
  const blocks: Block[] = [];
  for (const { text, start, commented } of lines) {
    const [, indent = "", fence, label = ""] = OPENER.exec(text) ?? LATE_OPENER.exec(text) ?? [];
    if (!fence || commented) continue;
    const { body, end = reply.length } = readBody(lines, fence, indent.length);
    const language = /^\w*/.exec(label.trim().toLowerCase())?.[0] ?? "";
    blocks.push({ fence, language, text: body.join("\n"), start, end });
  }
  return blocks;
}

/** Takes lines up to the closing fence. A labelled fence on the way opens a block inside this one. */
function readBody(
  lines: Iterable<Line>,
  fence: string,
  indent: number,
): { body: string[]; end?: number } {
  const margin = new RegExp(`^[ \\t]{0,${indent}}`);
  const body: string[] = [];
  let depth = 1;
  for (const { text, start, commented } of lines) {
    const end = start + text.length;
    const line = text.replace(margin, "");
    const [, , inner, label] = OPENER.exec(line) ?? [];
    if (!commented && inner?.startsWith(fence)) depth += label?.trim() ? 1 : -1;
    if (depth === 0) return { body, end };
    const last = !commented && depth === 1 && line.includes(fence) && EARLY_CLOSER.exec(line)?.[1];
    if (last) return { body: [...body, last], end };
    body.push(line);
  }
  return { body };
}

function linesOf(reply: string): Line[] {
  const lastCommentEnd = reply.lastIndexOf("*/");
  let next = 0;
  let open = false;
  return reply.split("\n").map((text) => {
    const line = { text, start: next, commented: open };
    next += text.length + 1;
    open = (open || /^\s*\/\*/.test(text)) && !text.includes("*/") && next <= lastCommentEnd;
    return line;
  });
}
