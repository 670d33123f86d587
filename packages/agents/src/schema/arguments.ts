import { Failure, messageOf, normalizeText, parsedRoundingFault, roundingFault } from "#core";

/** Throws `invalid_request` unless the text is JSON whose numbers all arrive whole. */
export function parseArguments(text: string): unknown {
  const json = normalizeText(text).trim() || "{}";
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch (thrown) {
    refuseFor(`is not valid JSON (${messageOf(thrown)})`, " Send it again as one JSON object.");
  }
  refuseFor(roundingFault(json));
  return value;
}

/** Arguments as they come from outside. A client that has parsed them may have rounded an id. */
export function unrounded(args: unknown): unknown {
  refuseFor(parsedRoundingFault(args));
  return args;
}

/** Throws `invalid_request` if there is a fault, which follows the words "The request". */
export function refuseFor(fault: string | undefined, advice = ""): void {
  if (!fault) return;
  const issues = [{ path: "request", message: fault }];
  throw new Failure("invalid_request", `The request ${fault}.${advice}`, { issues });
}
