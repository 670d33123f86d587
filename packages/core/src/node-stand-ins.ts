/** Node's modules that do no I/O. The sandbox has a stand-in for each, for npm packages only. */
export const NODE_STAND_INS = [
  "assert",
  "buffer",
  "events",
  "os",
  "path",
  "process",
  "querystring",
  "stream",
  "stream/promises",
  "stream/web",
  "string_decoder",
  "timers",
  "url",
  "util",
  "zlib",
] as const;
