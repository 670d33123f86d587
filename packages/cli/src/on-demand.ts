// The work of commands that a plain run must not load. One door makes one chunk of them.
export { runBatch } from "./batch/batch.js";
export { checkFile } from "./develop/check.js";
export { tryFile } from "./develop/try.js";
export { testTools } from "./testing/test-tools.js";
