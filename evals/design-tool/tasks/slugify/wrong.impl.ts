export type Request = { title: string };

// Wrong: drops accented letters whole.
export function run({ title }: Request): string {
  return title
    .toLowerCase()
    .replace(/[^\w\s-]/g, "")
    .trim()
    .replace(/[\s-]+/g, "-");
}
