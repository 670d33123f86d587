/** For each library, the globals that it exports. The kernel has `console` and the timers. */
export const GLOBAL_LIBRARIES: Record<string, readonly string[]> = {
  abort: ["AbortController", "AbortSignal"],
  bytes: ["atob", "btoa"],
  clone: ["structuredClone"],
  crypto: ["crypto", "Crypto", "CryptoKey", "SubtleCrypto"],
  exception: ["DOMException"],
  fetch: ["fetch", "Headers", "Request", "Response"],
  scope: ["performance", "self"],
  text: ["TextDecoder", "TextEncoder"],
  url: ["URL", "URLSearchParams"],
};

/** For each module that a bundle may require, the library that exports it. */
export const MODULE_LIBRARIES: Record<string, string> = {
  "std:env": "std-env",
  "std:fs": "std-fs",
  "std:llm": "std-llm",
  "std:shell": "std-shell",
  "std:tools": "std-tools",
};

/** Libraries that fill in built-ins which this Node's V8 lacks, for a bundle whose text matches. */
export const POLYFILLS: readonly { library: string; mentions: RegExp }[] = [
  {
    library: "polyfill-statics",
    mentions: /\b(?:groupBy|withResolvers|fromAsync)\b|\.try\b|\btry["'`:]/,
    builtIn: "try" in Promise,
  },
  {
    library: "polyfill-sets",
    mentions: /\b(?:union|intersection|(?:symmetricD|d)ifference|is\w+setOf|isDisjointFrom)\b/,
    builtIn: "union" in Set.prototype,
  },
  {
    // The helpers share their names with array methods, so this looks for what makes an iterator.
    library: "polyfill-iterators",
    mentions: /\b(?:[Ii]terator|keys|values|entries|matchAll|yield)\b|function\s*\*/,
    builtIn: "Iterator" in globalThis,
  },
].filter(({ builtIn }) => !builtIn);
