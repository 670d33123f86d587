export type Request = { template: string; values: Record<string, string> };

// Wrong: replaces one name at a time, so values are read as templates.
export function run({ template, values }: Request) {
  let text = template;
  for (const [name, value] of Object.entries(values)) text = text.replaceAll(`{${name}}`, value);
  return { text, missing: [...new Set([...text.matchAll(/\{(\w+)\}/g)].map(([, name]) => name))] };
}
