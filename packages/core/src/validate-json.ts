import type { SchemaIssue } from "./errors.js";
import type { JsonSchema } from "./json.js";
import { sliced, within } from "./slices.js";
import { cached, type Matcher, prepareCompile } from "./validation.js";
import type { Asker, Validation } from "./validation-thread.js";

/** What the host's thread spends on a schema, and on a value, before it hands the work over. */
const COMPILE_MS = 40;
const MATCH_MS = 10;
/** Parsing cannot be interrupted, so a longer text is not even tried on the host's thread. */
const LONGEST_TEXT = 2 ** 19;
/** A timeout costs more than small work does: a schema this long, or schema times value. */
const UNTIMED_SCHEMA = 2 ** 11;
const UNTIMED_MATCH = 2 ** 22;
/** No timeout interrupts the compiling of a pattern, in which each Unicode property takes a tenth of a millisecond. */
const MOST_PROPERTIES = 100;

/** A schema that took too long to compile has no matcher. */
const matchers = new Map<string, Promise<Matcher | undefined>>();
/** Toolboxes and schemas with a value that overran and is still being matched. The next is likely to be alike. */
const overrunning = new Set<string>();

/**
 * The ways in which JSON text misses a schema, where a tool or a caller controls either. `root`
 * starts each path. Quick work is done here, and the rest in a thread, with the same result.
 * Rejects with a `Failure` if it is aborted or the thread fails, and else only for a bad schema.
 */
export async function validateJson(
  schema: JsonSchema,
  text: string,
  root: string,
  asker: Asker = {},
): Promise<SchemaIssue[]> {
  const job = { schema: JSON.stringify(schema), text, root };
  const matcher =
    text.length <= LONGEST_TEXT && (await cached(matchers, job.schema, () => compile(job.schema)));
  if (!matcher) return inThread(job, asker);
  const issues = await sliced(() => tryHere(matcher, job, asker), asker.toolbox);
  return (
    issues ?? inThread(job, asker).finally(() => overrunning.delete(asker.toolbox + job.schema))
  );
}

async function compile(schema: string): Promise<Matcher | undefined> {
  if (schema.split(/\\p\{/i).length > MOST_PROPERTIES) return undefined;
  const step = await prepareCompile(schema);
  return sliced(() => (schema.length <= UNTIMED_SCHEMA ? step() : within(COMPILE_MS, step)));
}

function tryHere(
  { match, explosive }: Matcher,
  job: Validation,
  { toolbox }: Asker,
): SchemaIssue[] | undefined {
  const { schema, text, root } = job;
  if (!explosive && schema.length * text.length <= UNTIMED_MATCH)
    return match(JSON.parse(text), root);
  if (overrunning.has(toolbox + schema)) return undefined;
  const value: unknown = JSON.parse(text);
  const issues = within(MATCH_MS, () => match(value, root));
  if (!issues) overrunning.add(toolbox + schema);
  return issues;
}

async function inThread(job: Validation, asker: Asker): Promise<SchemaIssue[]> {
  return (await import("./validation-thread.js")).validateInThread(job, asker);
}
