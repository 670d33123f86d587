import type { Dice } from "./dice.js";

/** A number of the same sign, of about the same size, and with as many decimals. */
export function varyNumber(value: number, dice: Dice): number {
  const decimals = Math.min(String(value).split(".")[1]?.length ?? 0, 6);
  const scale = 10 ** decimals;
  const size = Math.round(Math.abs(value) * scale);
  const varied = dice.pick([
    () => size + dice.between(-3, 3),
    () => dice.between(1, 2 * size + 5),
    () => dice.between(1, 12),
  ])();
  return (Math.max(varied, Math.min(size, 1)) / scale) * (value < 0 ? -1 : 1);
}

/** Text that is made of the same kinds of pieces. */
export function varyText(text: string, dice: Dice): string {
  if (text === "") return dice.pick(["a", "abc", "one two"]);
  const isStructured = /\d[^\d\s]|[^\d\s]\d/.test(text) && /\d/.test(text) && /[^\w\s]/.test(text);
  if (isStructured && dice.chance(0.7)) return varyDigits(text, dice);
  const separator = ["\n", " "].find((mark) => text.trim().includes(mark));
  if (separator && dice.chance(0.6)) return rearrange(text.split(separator), dice).join(separator);
  return (
    rearrange([...text], dice)
      .join("")
      .trim() || text
  );
}

/** Dates, amounts and addresses keep their form. */
function varyDigits(text: string, dice: Dice): string {
  return text.replace(/\d(?!\d)/g, (digit) =>
    dice.chance(0.5) ? String(dice.between(1, 9)) : digit,
  );
}

function rearrange(pieces: string[], dice: Dice): string[] {
  const at = dice.between(0, pieces.length - 1);
  return dice.pick([
    () => dice.shuffle(pieces),
    () => pieces.toSpliced(at, 0, dice.pick(pieces)),
    () => (pieces.length > 2 ? pieces.toSpliced(at, 1) : [...pieces, ...pieces]),
    () => pieces.with(at, dice.pick(pieces)),
    () =>
      Array.from({ length: dice.between(2, Math.min(pieces.length + 2, 12)) }, () =>
        dice.pick(pieces),
      ),
  ])();
}
