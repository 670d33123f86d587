// Just enough of TypeScript's look to tell it from prose. The compiler judges the rest.

const NAME = String.raw`[\p{L}_$][\p{L}\p{N}_$]*`;

const LINE_STARTS = [
  "/[/*]",
  `["']use strict`,
  `import (["'{*]|type |${NAME}(,| from ))`,
  String.raw`export (\{|(default|async|function|const|let|var|type|interface|class|enum)\b)`,
  `(async )?function[ *]+${NAME} ?[(<]`,
  `(const|let|var|type) ([{[]|${NAME} ?[=:<;])`,
  `(interface|class|enum) ${NAME} ?([{<]|extends |implements )`,
];

/** Text that starts as a module's top-level statement does. */
export const CODE_LINE = new RegExp(`^(${LINE_STARTS.join("|")})`, "u");

export const STATEMENT_END = /([;{}]|\*\/)\s*$/;

/** A line that starts as a sentence, a heading or an item of a list does. */
export const SENTENCE = /^(\p{Lu}\p{L}*([ ,:!'’]|\.?\s*$)|\p{Lo}|#|[-*] |\*\*|\d+\. |`[^`]+` )/u;

export const EXPORTS_RUN = /\bexport\s+((async\s+)?function\s+|(const|let)\s+|\{[^{}]*\b)run\b/;

export const DECLARES_REQUEST = /\b(type|interface)\s+Request\b/;
