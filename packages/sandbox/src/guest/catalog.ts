/** For each library, the globals that it exports. The kernel has `console` and the timers. */
export const GLOBAL_LIBRARIES: Record<string, readonly string[]> = {};

/** For each module that a bundle may require, the library that exports it. */
export const MODULE_LIBRARIES: Record<string, string> = {
  "std:env": "std-env",
  "std:fs": "std-fs",
  "std:llm": "std-llm",
  "std:shell": "std-shell",
  "std:tools": "std-tools",
};

/** Libraries that fill in built-ins which this Node's V8 lacks, for a bundle whose text matches. */
export const POLYFILLS: readonly { library: string; mentions: RegExp }[] = [];
