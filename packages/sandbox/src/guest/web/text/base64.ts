import { bridge, domException } from "../runtime.js";
import { withoutPadding } from "./binary.js";

export function btoa(latin1: unknown): string {
  const binary = `${latin1}`;
  if (/[\u0100-\uffff]/.test(binary)) {
    throw domException(
      "btoa takes only characters up to U+00FF. Turn other text into bytes with TextEncoder first.",
      "InvalidCharacterError",
    );
  }
  return bridge.compute("binaryToBase64", binary);
}

export function atob(base64: unknown): string {
  const digits = withoutPadding(`${base64}`.replace(/[\t\n\f\r ]+/g, ""));
  if (digits.length % 4 === 1 || /[^A-Za-z0-9+/]/.test(digits)) {
    throw domException("The text given to atob is not valid base64.", "InvalidCharacterError");
  }
  return bridge.compute("base64ToBinary", digits);
}
