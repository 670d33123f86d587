import type { Commands, Kernel } from "../../protocol/boundary.js";
import type { Control } from "../../protocol/messages.js";
import { BASIC_GLOBALS } from "../catalog.js";
import { installConsole } from "../kernel/console.js";
import { batchEffects, deliverReply } from "../kernel/effects.js";
import { closeEscapes } from "../kernel/escapes.js";
import { awaitLaunch } from "../kernel/launch.js";
import { expose, provideLibrary } from "../kernel/libraries.js";
import { pinTime } from "../kernel/pinned-time.js";
import { Player } from "../kernel/player.js";
import { apply, connect } from "../kernel/port.js";
import { seedRandom } from "../kernel/random.js";
import { startTape, tapedNow, tapeTurn } from "../kernel/tape.js";
import { fireNextTimer, installTimers, skipWaits } from "../kernel/timers.js";

const { parse } = JSON;

let player: Player | undefined;
let clock = tapedNow;

const commands: Commands = {
  provide: provideLibrary,
  prepare(request, mode) {
    control(parse(mode));
    awaitLaunch(request);
  },
  reply(id, ok, json) {
    if (player && !player.done) return player.hold(id, ok, json);
    tapeTurn(`r${id}`);
    deliverReply(id, ok, json);
  },
  wake: () => (player && !player.done ? player.step() : fireNextTimer()),
};

/** Settles where the clock and the order of events come from. */
function control({ pinnedTime, sealed, playback }: Control): void {
  if (playback) {
    const playing = new Player(playback);
    player = playing;
    clock = () => playing.now();
  } else if (sealed) batchEffects();
  else startTape();
  if (pinnedTime !== undefined) clock = sealed ? skipWaits(pinnedTime) : () => pinnedTime;
}

/** Makes a fresh context ready for a tool. It runs while the worker has nothing else to do. */
const kernel: Kernel = (tell, ask, bell) => {
  connect(tell, ask, bell);
  closeEscapes();
  pinTime(() => clock());
  seedRandom();
  installConsole();
  installTimers();
  expose(BASIC_GLOBALS);
  return (name, ...args) => {
    apply(commands[name], undefined, args);
  };
};

export default kernel;
