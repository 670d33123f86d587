export type Request = { text: string };

// Wrong: strips the punctuation without checking where it stands.
export function run({ text }: Request): number | null {
  const dollars = Number.parseFloat(text.replace(/[$,()-]/g, ""));
  if (Number.isNaN(dollars)) return null;
  return Math.round(dollars * 100) * (/[-(]/.test(text) ? -1 : 1);
}
