import { bridge, library } from "../web/runtime.js";

export default library({
  get Buffer() {
    return bridge.load("node-buffer").Buffer;
  },
  get process() {
    return bridge.load("node-process");
  },
  setImmediate: (task: (...args: unknown[]) => void, ...args: unknown[]): number =>
    bridge.whenIdle(() => task(...args)),
  clearImmediate: clearTimeout,
});
