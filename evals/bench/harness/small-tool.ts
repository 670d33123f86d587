// The small tool. Its one line is plain JavaScript, so that every contestant runs the same code.
const BODY = `
  return { slug: title.toLowerCase().split(/[^a-z0-9]+/, maxWords).join("-") };
`;

export const SMALL_TOOL = {
  name: "slugify",
  purpose: "Make a slug of a title.",
  source: `export type Request = { title: string; maxWords?: number };

export function run({ title, maxWords = 8 }: Request): { slug: string } {${BODY}}
`,
};

export const REQUEST = { title: "Faster than a Bare Isolate, with Every Guard On!", maxWords: 5 };
export const RESULT = { slug: "faster-than-a-bare-isolate" };

/** The tool's work on the request, as one expression. */
export const EXPRESSION = `(({ title, maxWords = 8 }) => {${BODY}})(${JSON.stringify(REQUEST)})`;
