import { MAX, own } from "#core";
import { nativesFor } from "../natives.js";
import type { Notices, Questions } from "../protocol/boundary.js";
import { type Bundle, librarySource } from "./scripts.js";
import type { Session } from "./session.js";
import { clip, threw } from "./thrown.js";

/** What one run's kernel can tell or ask its worker. */
export function kernelCalls(session: Session, bundle: Bundle, seed: string): Notices & Questions {
  const natives = nativesFor(seed);
  let logRoom = MAX.logBytes + 1;
  return {
    effect: (id, operation, args) =>
      session.report({ type: "effect", id: Number(id), operation, blocking: false }, args),
    cancel: (id) => session.report({ type: "cancel", id: Number(id) }),
    blockingEffect(id, operation, args) {
      session.report({ type: "effect", id: Number(id), operation, blocking: true }, args);
      return session.blockOn(Number(id));
    },
    wakeIn: (ms) => session.wakeIn(Number(ms)),

    log(text) {
      if (logRoom > 0) session.report({ type: "log", text: text.slice(0, logRoom) });
      logRoom -= text.length + 1;
    },
    tape: (events) => session.report({ type: "tape" }, events),
    reached(probes) {
      session.reached = probes.slice(0, MAX.logBytes);
    },

    returned: (result) => session.end({ kind: "returned" }, result),
    threw: (text, stack, id) => session.end(threw(text, stack, id ? Number(id) : undefined)),
    notJson: (path, problem) =>
      session.end({ kind: "not_json", path: clip(path), problem: clip(problem) }),
    tooLarge: (what, problem) => session.end({ kind: "too_large", what, problem: clip(problem) }),
    tooManyEffects: () => session.end({ kind: "too_many_effects" }),

    compute(name, ...args) {
      const native = own(natives, name);
      if (!native) throw new Error(`The sandbox cannot compute "${name}"`);
      return native(...args);
    },

    librarySource(library) {
      const { text } = librarySource(library);
      bundle.libraries.add(library);
      return text;
    },
  };
}
