import { getEventAttributeValue, setEventAttributeValue } from "event-target-shim";
import { bridge, tagClass } from "../runtime.js";
import { type Event, EventTarget, MessageEvent } from "./events.js";

type Transfer = ArrayBuffer[] | { transfer?: ArrayBuffer[] };

let entangle: (one: MessagePort, other: MessagePort) => void;

/** Both ends are in the one run, so a message is a copy that arrives once the tool is idle. */
export class MessagePort extends EventTarget {
  #other: MessagePort | undefined;
  /** What has come before the port was started. */
  #held: unknown[] | undefined = [];

  static {
    entangle = (one, other) => {
      one.#other = other;
      other.#other = one;
    };
  }

  get onmessage(): unknown {
    return getEventAttributeValue(this, "message");
  }

  set onmessage(listener: EventTarget.CallbackFunction<this, Event> | null) {
    setEventAttributeValue(this, "message", listener);
    this.start();
  }

  postMessage(message: unknown, options: Transfer = []): void {
    const data = structuredClone(message, Array.isArray(options) ? { transfer: options } : options);
    if (this.#other) this.#other.#receive(data);
  }

  start(): void {
    const held = this.#held ?? [];
    this.#held = undefined;
    for (const data of held) this.#receive(data);
  }

  close(): void {
    if (this.#other) this.#other.#other = undefined;
    this.#other = undefined;
  }

  #receive(data: unknown): void {
    if (this.#held) this.#held.push(data);
    else bridge.whenIdle(() => this.dispatchEvent(new MessageEvent("message", { data })));
  }
}
tagClass(MessagePort, "MessagePort");

export class MessageChannel {
  readonly #ports = [new MessagePort(), new MessagePort()] as const;

  constructor() {
    entangle(...this.#ports);
  }

  get port1(): MessagePort {
    return this.#ports[0];
  }

  get port2(): MessagePort {
    return this.#ports[1];
  }
}
tagClass(MessageChannel, "MessageChannel");
