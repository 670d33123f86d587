import type { Socket } from "node:net";
import { messageOf } from "#core";
import { encodeFrame, type Frame, FrameReader } from "../protocol/frames.js";
import { PIPE, type ToHost, type ToWorker } from "../protocol/messages.js";
import { splitBundle } from "../source-map.js";
import { launchWorker } from "./launch.js";

/** How a worker went, when the host did not ask it to. */
export interface Death {
  cause: string;
  /** The start of what it wrote to stderr, which never reaches the user's terminal. */
  output: string;
}

interface Owner {
  receive(frame: Frame<ToHost>): void;
  lose(death: Death): void;
}

const MOST_OUTPUT = 16_384;
/** What a worker may keep of bundles' code, before it is told to forget it all. */
const MOST_KEPT = { bundles: 1000, characters: 2 ** 25 };

/** The host's end of a worker's pipes. It keeps the host alive only while it is held. */
export class WorkerProcess {
  /** Resolves when the process has gone. */
  readonly closed: Promise<void>;
  private readonly child = launchWorker();
  private readonly reader = new FrameReader<ToHost>();
  private readonly keptBundles = new Set<string>();
  private keptCharacters = 0;
  private output = "";

  constructor(private owner: Owner | undefined) {
    this.closed = new Promise((resolve) => {
      const gone = (cause: string): void => {
        this.fail(cause);
        resolve();
      };
      this.child.on("error", (error) => gone(error.message));
      this.child.on("close", (code, signal) => gone(signal ?? `exit code ${code}`));
    });
    // A broken pipe is followed by "close", which says more.
    for (const pipe of this.pipes) pipe.on("error", () => {});
    this.pipes[PIPE.toHost]?.on("data", (chunk: Buffer) => this.read(chunk));
    this.pipes[PIPE.crashes]?.on("data", (chunk: Buffer) => {
      if (this.output.length < MOST_OUTPUT) this.output += chunk;
    });
    this.hold(false);
  }

  get pid(): number | undefined {
    return this.child.pid;
  }

  /** There are none if the process could not be started. */
  private get pipes(): Socket[] {
    return (this.child.stdio ?? []).filter(Boolean) as Socket[];
  }

  hold(held: boolean): void {
    for (const handle of [this.child, ...this.pipes]) {
      if (held) handle.ref();
      else handle.unref();
    }
  }

  send(message: ToWorker, body?: string | Buffer): void {
    this.child.stdin?.write(encodeFrame(message, body));
  }

  /** Sends a bundle, unless the worker has it. */
  provide(key: string, bundle: string): void {
    if (this.keptBundles.has(key)) return;
    const code = splitBundle(bundle).script;
    this.keptCharacters += code.length;
    const forgetOthers =
      this.keptBundles.size >= MOST_KEPT.bundles || this.keptCharacters > MOST_KEPT.characters;
    if (forgetOthers) {
      this.keptBundles.clear();
      this.keptCharacters = code.length;
    }
    this.keptBundles.add(key);
    this.send({ type: "bundle", key, forgetOthers }, code);
  }

  kill(): void {
    this.owner = undefined;
    this.child.kill("SIGKILL");
  }

  /** Kills it, and tells its owner why. */
  fail(cause: string): void {
    const { owner, output } = this;
    this.kill();
    owner?.lose({ cause, output });
  }

  private read(chunk: Buffer): void {
    try {
      for (const frame of this.reader.push(chunk)) this.owner?.receive(frame);
    } catch (thrown) {
      this.fail(`a faulty message: ${messageOf(thrown)}`);
    }
  }
}
