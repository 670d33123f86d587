import { MAX, own } from "#core";
import type { Natives } from "../natives.js";
import type { Notices, Questions } from "../protocol/boundary.js";
import type { Refusal, ToHost } from "../protocol/messages.js";
import { awaitReply, send, sendLog, sendTape } from "./channel.js";
import { type Bundle, guestSource } from "./scripts.js";
import type { Session } from "./session.js";
import { clip, threw } from "./thrown.js";

export function noticesFor(session: Session): Notices {
  let logRoom = MAX.logBytes + 1;
  return {
    log(text) {
      if (logRoom > 0) sendLog(text.slice(0, logRoom));
      logRoom -= text.length + 1;
    },
    tape: sendTape,
    reached(probes) {
      session.reached = probes.slice(0, MAX.logBytes);
    },
    returned: (result) => session.end({ kind: "returned" }, result),
    threw: (text, stack, id) => session.end(threw(text, stack, id ? Number(id) : undefined)),
    notJson: (path, problem) =>
      session.end({ kind: "not_json", path: clip(path), problem: clip(problem) }),
    tooLarge: (what, problem) => session.end({ kind: "too_large", what, problem: clip(problem) }),
    tooManyEffects: () => session.end({ kind: "too_many_effects" }),
  };
}

export function questionsFor(session: Session, bundle: Bundle, natives: Natives): Questions {
  const pass = (message: ToHost, body?: string): string => {
    if (!session.ended) send(message, body);
    return "";
  };
  return {
    effect: (id, operation, args) =>
      pass({ type: "effect", id: Number(id), operation, blocking: false }, args),
    cancel: (id) => pass({ type: "cancel", id: Number(id) }),

    blockingEffect(id, operation, args) {
      if (session.ended) throw new Error(JSON.stringify(ENDED));
      send({ type: "effect", id: Number(id), operation, blocking: true }, args);
      const { message, body } = awaitReply();
      if (message.type === "reply" && message.ok) return body.toString();
      throw new Error(body.toString());
    },

    wakeIn(ms) {
      session.wakeIn(Number(ms));
      return "";
    },

    compute(name, ...args) {
      const native = own(natives, name);
      if (!native) throw new Error(`The sandbox cannot compute "${name}"`);
      return native(...args);
    },

    librarySource(library) {
      const source = guestSource(library);
      bundle.libraries.add(library);
      return source;
    },
  };
}

const ENDED: Refusal = { message: "The run has ended" };
