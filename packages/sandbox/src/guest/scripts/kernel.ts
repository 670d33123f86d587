import type { Commands, Kernel } from "../../protocol/boundary.js";
import { installConsole } from "../kernel/console.js";
import { deliverReply } from "../kernel/effects.js";
import { closeEscapes } from "../kernel/escapes.js";
import { awaitLaunch } from "../kernel/launch.js";
import { installLazyGlobals, provideLibrary } from "../kernel/libraries.js";
import { pinTime } from "../kernel/pinned-time.js";
import { apply, connect } from "../kernel/port.js";
import { seal } from "../kernel/sealed.js";
import { fireNextTimer, installTimers } from "../kernel/timers.js";

const commands: Commands = {
  provide: provideLibrary,
  prepare(request, pinnedTime, sealed) {
    if (pinnedTime !== undefined && sealed) seal(pinnedTime);
    else if (pinnedTime !== undefined) pinTime(() => pinnedTime);
    awaitLaunch(request);
  },
  reply: deliverReply,
  wake: fireNextTimer,
};

/** Makes a fresh context ready for a tool. It runs while the worker has nothing else to do. */
const kernel: Kernel = (tell, ask) => {
  connect(tell, ask);
  closeEscapes();
  installConsole();
  installTimers();
  installLazyGlobals();
  return (name, ...args) => {
    apply(commands[name], undefined, args);
  };
};

export default kernel;
