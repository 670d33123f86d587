// The small tool. Its body is plain JavaScript, so that every contestant runs the same code.
const BODY = `
  const words = title.toLowerCase().split(/[^a-z0-9]+/).filter(Boolean);
  return { slug: words.slice(0, maxWords).join("-"), words: words.length };
`;

export const SMALL_TOOL = {
  name: "slugify",
  purpose: "Make a slug of a title.",
  source: `export type Request = { title: string; maxWords?: number };

export function run({ title, maxWords = 8 }: Request): { slug: string; words: number } {${BODY}}
`,
};

export const REQUEST = { title: "Faster than a Bare Isolate, with Every Guard On!", maxWords: 5 };
export const RESULT = { slug: "faster-than-a-bare-isolate", words: 9 };

/** The tool's work on the request, as one expression. */
export const EXPRESSION = `(({ title, maxWords = 8 }) => {${BODY}})(${JSON.stringify(REQUEST)})`;
