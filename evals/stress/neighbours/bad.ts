import type { ErrorCode } from "#core";

/** A tool that must end as `code`, and harm no other. It makes one POST at most. */
export interface BadTool {
  body: string;
  code: ErrorCode;
  limits?: { maxTime: number } | { maxMemory: number };
}

/** The file in the workspace that makes a large reply. */
export const LARGE_FILE = { name: "large.txt", bytes: 4 * 2 ** 20 };

const ENDLESS = { code: "time_limit", limits: { maxTime: 1000 } } as const;
const BOMB = { code: "memory_limit", limits: { maxMemory: 32 } } as const;
const POST = 'await post("once");';
const READ = `readFile("${LARGE_FILE.name}")`;

export const BAD: Record<string, BadTool> = {
  loop: { ...ENDLESS, body: "for (;;);" },
  loopAfterAwait: { ...ENDLESS, body: `${POST} for (;;);` },
  loopOfAwaits: { ...ENDLESS, body: "for (;;) await null;" },
  bomb: { ...BOMB, body: "const all = []; for (;;) all.push(Array(1e4).fill(0));" },
  slowBomb: {
    ...BOMB,
    body: `${POST} const all = [];
      for (;;) { all.push(Array(1e5).fill(1)); await new Promise<void>((go) => setTimeout(go)); }`,
  },
  // V8 cannot recover from these two, and aborts the whole process.
  hugeArray: { ...BOMB, body: "return Array(1e9).fill(1).length;" },
  hugeSplitAfterAwait: { ...BOMB, body: `${POST} return "x".repeat(2 ** 28).split("").length;` },
  logFlood: { ...ENDLESS, body: 'for (;;) console.log(id, "floods the log");' },
  effectFlood: { code: "too_large", body: 'for (;;) void stat("none");' },
  repliesInTurn: { ...ENDLESS, body: `for (;;) await ${READ};` },
  repliesAtOnce: {
    ...BOMB,
    body: `return (await Promise.all(Array.from({ length: 50 }, () => ${READ}))).length;`,
  },
  atobFlood: { ...ENDLESS, body: 'const text = "QUJD".repeat(1e5); for (;;) atob(text);' },
  urlFlood: { ...ENDLESS, body: 'for (let n = 0; ; n++) new URL("https://example.com/" + n);' },
  hugeResult: { code: "too_large", body: `${POST} return Array(1e4).fill("x".repeat(1e6));` },
};
