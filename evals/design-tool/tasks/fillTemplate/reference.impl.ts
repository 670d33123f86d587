export type Request = { template: string; values: Record<string, string> };

export function run({ template, values }: Request): { text: string; missing: string[] } {
  const missing = new Set<string>();
  const text = template.replace(/\{(\w+)\}/g, (placeholder, name: string) => {
    if (Object.hasOwn(values, name)) return values[name];
    missing.add(name);
    return placeholder;
  });
  return { text, missing: [...missing] };
}
