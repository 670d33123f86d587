// What the kernel, inside an isolate, and the worker around it say to each other.

/** The name under which a bundle is compiled, and so appears in stack traces. */
export const BUNDLE_FILE = "bundle.js";

/** The global through which a bundle's script reaches the kernel. It is gone before a tool runs. */
export const LAUNCH_HOOK = "__launch";

/** What the kernel tells the worker. It waits only now and then, so that it cannot get far ahead. */
export interface Notices {
  effect(id: string, operation: string, args: string): void;
  cancel(id: string): void;
  log(text: string): void;
  /** The numbers of the probes that the tool has passed, joined by commas. */
  reached(probes: string): void;
  tape(events: string): void;
  returned(result: string): void;
  threw(text: string, stack: string, effectId: string): void;
  notJson(path: string, problem: string): void;
  tooLarge(what: string, problem: string): void;
  tooManyEffects(): void;
}

/** What the kernel waits for. */
export interface Questions {
  /** Gives the reply's JSON; or fails, with a `Refusal`'s JSON as the message. */
  blockingEffect(id: string, operation: string, args: string): Promise<string>;
  wakeIn(ms: string): void;
  compute(native: string, ...args: string[]): string;
  /** An expression whose value is a `ScriptFactory`. */
  librarySource(library: string): string;
}

/** An answer starts with one of these. Nothing is thrown across, as that would copy an object. */
export const ANSWERED = "+";
export const FAILED = "!";
/** In place of an answer: the kernel is to sleep until its bell is rung, and then ask for `LATER`. */
export const LATER = "?";

export type Callback = (topic: string, ...args: string[]) => unknown;

/** Runs a file of `dist/guest/`, and gives its default export. */
export type ScriptFactory<Export> = (require: (name: string) => unknown) => Export;

/** What the worker tells the kernel. The first two come before any code of the tool's runs. */
export interface Commands {
  /** Saves the kernel from asking for a library's source. With `now`, the library is run too. */
  provide(library: string, factory: unknown, now: boolean): void;
  /** `control` is a `Control` as JSON. */
  prepare(request: string, control: string): void;
  reply(id: number, ok: boolean, json: string): void;
  wake(): void;
}

export type Dispatch = <Name extends keyof Commands>(
  name: Name,
  ...args: Parameters<Commands[Name]>
) => void;

/** The kernel script's default export. */
export type Kernel = (tell: Callback, ask: Callback, bell: SharedArrayBuffer) => Dispatch;
