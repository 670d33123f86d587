export type Request = { csv: string };

// Wrong: splits the lines before it looks at quotes.
export function run({ csv }: Request) {
  const unquote = (field = "") => field.replace(/^"|"$/g, "").replace(/""/g, '"');
  const lines = csv.split(/\r?\n/).filter(Boolean);
  const [head, ...body] = lines.map((line) => line.split(/,(?=(?:[^"]*"[^"]*")*[^"]*$)/));
  return body.map((fields) => Object.fromEntries(head.map((key, i) => [key, unquote(fields[i])])));
}
