// For the little that must load before all else: see sandbox/early.ts.
export { Failure, messageOf } from "./src/errors.js";
