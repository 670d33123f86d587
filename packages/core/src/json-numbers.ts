/** A numeral's significant digits, and the power of ten of the last: 1200 is `["12", 2]`. */
export function decimalOf(numeral: string): [digits: string, power: number] {
  const [mantissa = "", exponent = 0] = numeral.replace(/^-/, "").split(/e/i);
  const [whole = "", fraction = ""] = mantissa.split(".");
  const digits = (whole + fraction).replace(/^0+/, "");
  const significant = digits.replace(/(?<!0)0+$/, "");
  return [significant, Number(exponent) - fraction.length + digits.length - significant.length];
}
