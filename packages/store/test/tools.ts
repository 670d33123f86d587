// Made-up tools, for the tests and for the processes that they start.
import { attempt, CODE_FILES, DEFAULT_LIMITS } from "#core";
import { CASES_FILE, casesFile, createStaging, publishTool, scanTool, stagingPath } from "#store";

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

export const stage = (root, name) => createStaging(stagingPath(root, name));

/** Saves a new tool, or replaces the one that is there. */
export async function save(root, name, word = "one", { cases, ...options } = {}) {
  const saved = await attempt(() => scanTool(root, name));
  const content = contentOf(name, word);
  const staging = await stage(root, name);
  try {
    await staging.write("impl.ts", content.files["impl.ts"]);
    if (cases) await staging.write(CASES_FILE, casesFile(cases));
    return await publishTool(staging, content, { replaces: saved.value?.meta, ...options });
  } finally {
    await staging.discard();
  }
}
