import { library } from "../web/runtime.js";

const origin = Date.now();
let latest = 0;

/** Follows `Date`, so that it is pinned along with it and is no finer, but never goes back. */
function now(): number {
  latest = Math.max(latest, Date.now() - origin);
  return latest;
}

export default library({ performance: { now }, self: globalThis });
