import type { Commands, Kernel } from "../../protocol/boundary.js";
import type { Control } from "../../protocol/messages.js";
import { installConsole } from "../kernel/console.js";
import { deliverReply } from "../kernel/effects.js";
import { closeEscapes } from "../kernel/escapes.js";
import { awaitLaunch } from "../kernel/launch.js";
import { installLazyGlobals, provideLibrary } from "../kernel/libraries.js";
import { pinTime } from "../kernel/pinned-time.js";
import { Player } from "../kernel/player.js";
import { apply, connect } from "../kernel/port.js";
import { seal, seedRandom } from "../kernel/sealed.js";
import { startTape, tapedNow, tapeTurn } from "../kernel/tape.js";
import { fireNextTimer, installTimers } from "../kernel/timers.js";

const { parse } = JSON;

let player: Player | undefined;

const commands: Commands = {
  provide: provideLibrary,
  prepare(request, mode) {
    if (mode) control(parse(mode));
    awaitLaunch(request);
  },
  reply(id, ok, json) {
    if (player && !player.done) return player.hold(id, ok, json);
    tapeTurn(`r${id}`);
    deliverReply(id, ok, json);
  },
  wake: () => (player && !player.done ? player.step() : fireNextTimer()),
};

/** Takes over the clock, chance and the order of events, as far as the run asks for that. */
function control({ pinnedTime, seed, sealed, taped, playback }: Control): void {
  if (seed !== undefined) seedRandom();
  if (playback) {
    const playing = new Player(playback);
    player = playing;
    pinTime(() => playing.now());
  } else if (taped) {
    startTape();
    pinTime(tapedNow);
  } else if (pinnedTime !== undefined) {
    if (sealed) seal(pinnedTime);
    else pinTime(() => pinnedTime);
  }
}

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
