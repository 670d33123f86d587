import { tagClass } from "./runtime.js";

/** The legacy numbers of the names that a sandbox has a use for. Any other name has 0. */
const CODES = new Map([
  ["IndexSizeError", 1],
  ["InvalidCharacterError", 5],
  ["NotFoundError", 8],
  ["NotSupportedError", 9],
  ["InvalidStateError", 11],
  ["SyntaxError", 12],
  ["InvalidAccessError", 15],
  ["TypeMismatchError", 17],
  ["SecurityError", 18],
  ["NetworkError", 19],
  ["AbortError", 20],
  ["QuotaExceededError", 22],
  ["TimeoutError", 23],
  ["DataCloneError", 25],
]);

export class DOMException extends Error {
  constructor(message = "", name = "Error") {
    super(message);
    Object.defineProperty(this, "name", { value: `${name}`, writable: true, configurable: true });
  }

  get code(): number {
    return CODES.get(this.name) ?? 0;
  }
}
tagClass(DOMException, "DOMException");
