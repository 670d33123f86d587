// The part of core that needs nothing of Node, for code that runs inside an isolate or a browser.

export { APART_OPENING, PACKAGE_HEADING } from "./src/bundle-trailer.js";
export { describeCauses } from "./src/causes.js";
export { RANDOM_SIGNATURE, REPLAY_END, UNAWAITED } from "./src/effects.js";
export { own } from "./src/json.js";
export { findJsonFault } from "./src/json-fault.js";
export { parsedRoundingFault, roundingFault } from "./src/json-numbers.js";
export { MAX } from "./src/limits.js";
export { NODE_STAND_INS } from "./src/node-stand-ins.js";
export { formatDollars, formatTime } from "./src/quantities.js";
export { excerpt, plural, shellWord, UNSEEN, visible } from "./src/text.js";
