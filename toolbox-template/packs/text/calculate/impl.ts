import { Decimal } from "decimal.js";

export type Request = {
  /**
   * The arithmetic, such as `(19.99 * 3) * 1.2` or `round(sqrt(2), 4)`.
   * @maxLength 2000
   */
  expression: string;
};

const SHOWN_DIGITS = 30;
const GUARD_DIGITS = 10;
const TOKENS = /(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|[a-z]\w*|\*\*|\S/giu;
const SPELLINGS = new Map(Object.entries({ "**": "^", "×": "*", "÷": "/", "−": "-", π: "pi" }));

/**
 * Works out arithmetic in decimals, so 0.1 + 0.2 is 0.3. Prefer it to doing sums yourself; for
 * dates, prefer dateTime. It has + - * / ^, % (remainder), ! (factorial), brackets, pi and e, and
 * sqrt, cbrt, abs, exp, ln, log(x, base = 10), sin, cos, tan, asin, acos, atan (in radians), floor,
 * ceil, round(x, places = 0), min and max. Write numbers with no units or thousands separators.
 * The answer is text: in full up to 200 digits, and otherwise rounded to 30.
 *
 * Example: { "expression": "round(1200 * (1 + 0.05 / 12) ^ 36, 2)" }
 */
export function run({ expression }: Request): string {
  // Only what two precisions agree on is an answer. The rest is rounding error.
  const [coarse, fine] = [200, 400].map((precision) =>
    evaluate(expression, Decimal.clone({ precision, toExpPos: 200, toExpNeg: -SHOWN_DIGITS })),
  );
  if (coarse.eq(fine)) return fine.isZero() ? "0" : fine.toString();
  const rounded = fine.toSD(SHOWN_DIGITS);
  if (coarse.minus(fine).div(fine).abs().lt(`1e-${SHOWN_DIGITS}`)) {
    return rounded.e < SHOWN_DIGITS ? rounded.toString() : rounded.toExponential();
  }
  if (fine.abs().lte(coarse.abs().times("1e-100"))) return "0";
  throw new Error("The answer is undefined, or needs more than 200 digits. Rewrite the sum.");
}

/** 1 / 3 * 3 falls just short of 1, and must not be rounded down to 0. */
function settled(x: Decimal, D: Decimal.Constructor): Decimal {
  return x.toSD(D.precision - GUARD_DIGITS);
}

type Maths = [mostArguments: number, apply: (...args: Decimal[]) => Decimal];

function functionsOf(D: Decimal.Constructor): Map<string, Maths> {
  const angle = (x: Decimal): Decimal => (x.abs().lt(1e50) ? x : new D(Number.NaN));
  const plain = ["sqrt", "cbrt", "abs", "exp", "ln", "asin", "acos", "atan"] as const;
  return new Map<string, Maths>([
    ...plain.map((name): [string, Maths] => [name, [1, (x) => x[name]()]]),
    ["sin", [1, (x) => angle(x).sin()]],
    ["cos", [1, (x) => angle(x).cos()]],
    ["tan", [1, (x) => angle(x).sin().div(angle(x).cos())]],
    ["log", [2, (x, base) => x.log(base)]],
    ["floor", [1, (x) => settled(x, D).floor()]],
    ["ceil", [1, (x) => settled(x, D).ceil()]],
    ["round", [2, (x, places) => settled(x, D).toNearest(D.pow(10, places?.trunc().neg() ?? 0))]],
    ["min", [Infinity, (...all) => D.min(...all)]],
    ["max", [Infinity, (...all) => D.max(...all)]],
  ]);
}

/** Recursive descent, from the loosest operators to the tightest. */
function evaluate(expression: string, D: Decimal.Constructor): Decimal {
  const functions = functionsOf(D);
  const tokens = [...expression.matchAll(TOKENS)];
  let next = 0;
  const text = (at: number): string => tokens[at]?.[0].toLowerCase() ?? "";
  const peek = (): string => SPELLINGS.get(text(next)) ?? text(next);
  const take = (wanted: string): boolean => peek() === wanted && ++next > 0;

  function fail(at: number, advice: string): never {
    const place = tokens[at] ? `position ${tokens[at].index + 1} ("${tokens[at][0]}")` : "the end";
    throw new Error(`At ${place}: ${advice}.`);
  }

  function finite(at: number, value: Decimal): Decimal {
    if (value.isFinite()) return value;
    return fail(at, "the value is undefined or too large. Check the numbers that it is given");
  }

  function sum(): Decimal {
    let value = product();
    for (let at = next; take("+") || take("-"); at = next) {
      value = finite(at, text(at) === "+" ? value.plus(product()) : value.minus(product()));
    }
    return value;
  }

  function product(): Decimal {
    let value = signed();
    while (["*", "/", "%"].includes(peek())) {
      const [operator, at] = [peek(), next++];
      const other = signed();
      if (operator !== "*" && other.isZero()) fail(at, "this divides by zero. Check the divisor");
      if (operator === "%") value = remainder(at, value, other);
      else value = finite(at, operator === "*" ? value.times(other) : value.div(other));
    }
    return value;
  }

  function remainder(at: number, value: Decimal, divisor: Decimal): Decimal {
    if (value.e - divisor.e < D.precision - GUARD_DIGITS) return settled(value, D).mod(divisor);
    return fail(at, "the number has too many digits for a remainder. Reduce it in steps");
  }

  /** -2^2 is -4, and 2^3^2 is 512. */
  function signed(): Decimal {
    if (take("-")) return signed().neg();
    if (take("+")) return signed();
    const base = factorial(operand());
    const at = next;
    return take("^") ? finite(at, base.pow(signed())) : base;
  }

  function factorial(n: Decimal): Decimal {
    if (!take("!")) return n;
    if (!n.isInt() || n.lt(0) || n.gt(10_000)) fail(next - 1, "give a whole number, 0 to 10000");
    let value = new D(1);
    for (let factor = n.toNumber(); factor > 1; factor--) value = value.times(factor);
    return value;
  }

  function operand(): Decimal {
    const [token, at] = [peek(), next++];
    if (/^\.?\d/.test(token)) return finite(at, new D(token));
    if (token === "(") return closed(sum());
    if (token === "pi") return D.acos(-1);
    if (token === "e") return D.exp(1);
    if (!/^[a-z]/.test(token)) fail(at, 'expected a number, a function or "("');
    const [most, apply] =
      functions.get(token) ??
      fail(at, `unknown name. Use pi, e, ${[...functions.keys()].join(", ")}`);
    if (!take("(")) fail(at, `write ${token}(…)`);
    const args = [sum()];
    while (take(",")) args.push(sum());
    if (args.length > most) fail(at, `too many arguments. Give at most ${most}`);
    return finite(at, apply(...closed(args)));
  }

  function closed<T>(inside: T): T {
    return take(")") ? inside : fail(next, 'expected an operator or ")"');
  }

  const value = sum();
  if (next === tokens.length) return value;
  return fail(next, "expected an operator. Write * to multiply, and numbers as 1234.5");
}
