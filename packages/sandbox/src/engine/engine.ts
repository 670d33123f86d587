import { DEFAULT_LIMITS } from "#core";
import type { RunOrder, ToWorker } from "../protocol/messages.js";
import { flush, send } from "./channel.js";
import { kernelCalls } from "./kernel-calls.js";
import type { Listener } from "./line.js";
import { Realms } from "./realms.js";
import { type Bundle, prepareBundle } from "./scripts.js";
import { type Outcome, Session } from "./session.js";
import { Watchdog } from "./watchdog.js";

type Topics = Record<string, (...args: string[]) => unknown>;

/** How much of this thread's time a run may take, before it is to have a worker of its own. */
const HEAVY_MS = 250;

/** A worker's side of the conversation with its host. */
export class Engine {
  private readonly bundles = new Map<string, Bundle>();
  private readonly sessions = new Map<number, Session>();
  private readonly realms = new Realms();
  private readonly watchdog = new Watchdog(this.sessions, this.realms);

  constructor() {
    this.realms.prepare(DEFAULT_LIMITS.maxMemory);
  }

  receive(message: ToWorker, body: string): void {
    switch (message.type) {
      case "bundle":
        if (message.forgetOthers) this.bundles.clear();
        this.bundles.set(message.key, prepareBundle(body));
        break;
      case "run":
        this.start(message.run, message, body);
        break;
      case "reply":
        this.sessions.get(message.run)?.reply(message.id, message.ok, body);
        break;
      case "stop":
        this.sessions.get(message.run)?.stop();
    }
  }

  private start(id: number, order: RunOrder, request: string): void {
    const bundle = this.bundles.get(order.key) as Bundle;
    const realm = this.realms.take(order.maxMemory, order.timeZone);
    const session: Session = new Session(id, realm, (outcome) => this.finish(session, outcome));
    const topics: object = kernelCalls(session, bundle, order.control.seed);
    realm.heap.line.listener = this.listenerFor(session, topics as Topics);
    this.sessions.set(id, session);
    this.watchdog.start();
    session.launch(bundle, request, order);
  }

  private listenerFor(session: Session, topics: Topics): Listener {
    let spent = 0;
    return {
      hear: (topic, args) => {
        if (topic !== "compute") return topics[topic]?.(...args);
        const compute = (): unknown => {
          const start = performance.now();
          const answer = topics.compute?.(...args);
          const wasLight = spent <= HEAVY_MS;
          spent += performance.now() - start;
          if (wasLight && spent > HEAVY_MS) session.report({ type: "heavy" });
          return answer;
        };
        // isolated-vm serves callbacks until none is left, so a few runs could shut out the host.
        const mustYield = spent > HEAVY_MS && this.sessions.size > 1;
        return mustYield ? new Promise((go) => setImmediate(go)).then(compute) : compute();
      },
      onCatastrophe() {
        send({ type: "swollen", culprit: session.id, suspects: [] });
        flush();
      },
    };
  }

  private finish({ id, realm, reached }: Session, { ending, result }: Outcome): void {
    this.sessions.delete(id);
    realm.heap.line.listener = undefined;
    this.realms.giveBack(realm);
    send({ type: "end", run: id, ending, reached, worn: this.watchdog.isWorn() }, result);
    flush();
    this.realms.prepare(realm.heap.maxMemory);
  }
}
