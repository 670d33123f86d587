// Made-up tools, for the tests and for the processes that they start.
import { attempt, CODE_FILES, DEFAULT_LIMITS, leastRunId, newPause, startOfRun } from "#core";

/** Every file, and the purpose, says `word`, so that a mixture of versions shows. */
export function contentOf(name, word = "one") {
  return {
    name,
    files: Object.fromEntries(CODE_FILES.map((file) => [file, `// ${file}\n// ${word}\n`])),
    manifest: {
      purpose: word,
      request: "{}",
      requestSchema: { type: "object" },
      resultSchema: { type: "string" },
      signature: "run(request: {}): string",
      effects: [],
      permissions: {},
      packages: {},
      calls: {},
      reach: {},
      ...DEFAULT_LIMITS,
    },
  };
}

export const casesOf = (word) => [{ name: word, origin: "example", request: {}, expected: word }];

/** Saves a new tool, or replaces the one that is there. */
export async function saveTo({ tools }, name, word = "one", { cases = [], ...options } = {}) {
  const saved = await attempt(() => tools.scan(name));
  const replaces = saved.value?.meta;
  return (await tools.publish(contentOf(name, word), { cases, replaces, ...options })).meta;
}

/** Has a held draft store a pause, and returns its id. */
export async function hold(draft, word = "paused", name = "add") {
  const pause = newPause(name, { kind: "test", interrupt: word, state: word });
  await draft.hold(pause);
  return pause.id;
}

export const runIdAt = (instant) => leastRunId(instant).padEnd(22, "0");

/** Puts a run on record: by default a success of `add`. */
export function putRun(records, id, more = {}) {
  const startedAt = new Date(startOfRun(id)).toISOString();
  const run = { id, name: "add", kind: "tool", status: "succeeded", startedAt, endedAt: startedAt };
  return records.write({ id, record: { ...run, ms: 1, cost: 0, effects: [], ...more } });
}
