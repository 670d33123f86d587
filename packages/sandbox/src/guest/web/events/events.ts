import { Event, EventTarget, setErrorHandler, setWarningHandler } from "event-target-shim";
import { tagClass } from "../runtime.js";

export { Event, EventTarget };

/** Ends the run, as any uncaught error does. */
export function reportError(error: unknown): void {
  queueMicrotask(() => {
    throw error;
  });
}

setErrorHandler(reportError);
setWarningHandler(() => {});
tagClass(Event, "Event");
tagClass(EventTarget, "EventTarget");

// The library clears an event's target once it is dispatched, where the standard keeps it.
const { dispatchEvent } = EventTarget.prototype;
EventTarget.prototype.dispatchEvent = function (this: EventTarget, event: Event): boolean {
  Object.defineProperty(event, "target", { value: this, configurable: true });
  return dispatchEvent.call(this, event);
};

type EventClass = new (type: string, init?: Record<string, unknown> | null) => Event;

/** A class of events that have these fields, with these defaults. */
function eventClass(name: string, defaults: Record<string, unknown>): EventClass {
  const inits = new WeakMap<object, Record<string, unknown>>();
  class Made extends Event {
    constructor(type: string, init?: Record<string, unknown> | null) {
      super(type, init ?? {});
      inits.set(this, { ...init });
    }
  }
  for (const [field, absent] of Object.entries(defaults)) {
    Object.defineProperty(Made.prototype, field, {
      configurable: true,
      enumerable: true,
      get() {
        return inits.get(this)?.[field] ?? absent;
      },
    });
  }
  tagClass(Made, name);
  return Object.defineProperty(Made, "name", { value: name });
}

export const CustomEvent = eventClass("CustomEvent", { detail: null });
export const ErrorEvent = eventClass("ErrorEvent", {
  message: "",
  filename: "",
  lineno: 0,
  colno: 0,
  error: undefined,
});
export const MessageEvent = eventClass("MessageEvent", {
  data: null,
  origin: "",
  lastEventId: "",
  source: null,
  ports: Object.freeze([]),
});
export const PromiseRejectionEvent = eventClass("PromiseRejectionEvent", {
  promise: undefined,
  reason: undefined,
});
