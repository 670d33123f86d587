import { library } from "../web/runtime.js";

export default library(
  Object.assign(require("process/browser.js"), {
    // The library's own waits for a timer, which would let replies and other timers in first.
    nextTick: (task: (...args: unknown[]) => void, ...args: unknown[]): void =>
      queueMicrotask(() => task(...args)),
  }),
);
