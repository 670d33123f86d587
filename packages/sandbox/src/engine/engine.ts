import { DEFAULT_LIMITS, messageOf } from "#core";
import { nativesFor } from "../natives.js";
import { ANSWERED, FAILED, type Notices, type Questions } from "../protocol/boundary.js";
import type { RunOrder, ToWorker } from "../protocol/messages.js";
import { ivm } from "./isolated-vm.js";
import { noticesFor, questionsFor } from "./kernel-calls.js";
import { Realms } from "./realms.js";
import { type Bundle, prepareBundle } from "./scripts.js";
import { Session } from "./session.js";

type Topics = Record<string, (...args: string[]) => unknown>;

/** A worker's side of the conversation with its host. */
export class Engine {
  private readonly bundles = new Map<string, Bundle>();
  private readonly realms: Realms;
  private run?: { session: Session; notices: Notices; questions: Questions };

  constructor() {
    const tell = (topic: string, ...args: string[]): void => {
      (this.run?.notices as Topics | undefined)?.[topic]?.(...args);
    };
    const ask = (topic: string, ...args: string[]): string => {
      try {
        return ANSWERED + (this.run?.questions as Topics | undefined)?.[topic]?.(...args);
      } catch (thrown) {
        return FAILED + (thrown instanceof RangeError ? String(thrown) : messageOf(thrown));
      }
    };
    this.realms = new Realms(
      { tell: new ivm.Callback(tell, { ignored: true }), ask: new ivm.Callback(ask) },
      () => this.run?.session.abandon({ kind: "out_of_memory" }),
    );
    this.realms.prepare(DEFAULT_LIMITS.maxMemory);
  }

  receive(message: ToWorker, body: string): void {
    switch (message.type) {
      case "bundle":
        if (message.forgetOthers) this.bundles.clear();
        this.bundles.set(message.key, prepareBundle(body));
        break;
      case "run":
        this.start(message, body);
        break;
      case "reply":
        this.run?.session.reply(message.id, message.ok, body);
    }
  }

  private start(order: RunOrder, request: string): void {
    const { key, maxMemory, timeZone, control } = order;
    const bundle = this.bundles.get(key) as Bundle;
    const realm = this.realms.take(maxMemory, timeZone);
    const session = new Session(realm, () => {
      this.run = undefined;
      this.realms.replace(realm);
    });
    const questions = questionsFor(session, bundle, nativesFor(control?.seed));
    this.run = { session, notices: noticesFor(session), questions };
    session.launch(bundle, request, order);
  }
}
