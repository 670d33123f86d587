export type Request = { text: string };

export function run({ text }: Request): number | null {
  const signed = text.trim().replace(/^\((.*)\)$/, "-$1");
  const match = /^(-?)\$?(\d{1,3}(?:,\d{3})+|\d+)(?:\.(\d\d?))?$/.exec(signed);
  if (!match) return null;
  const [, sign, dollars, decimals = ""] = match;
  return Number(sign + dollars.replaceAll(",", "") + decimals.padEnd(2, "0"));
}
