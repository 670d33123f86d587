import type { Ajv, Options } from "ajv";
import type { SchemaIssue } from "./errors.js";
import type { JsonSchema } from "./json.js";
import { describeIssues } from "./schema-issues.js";
import { EXACT_KEYWORDS, parseSchema } from "./schema-keywords.js";
import type { Pass } from "./schema-unions.js";
import { sliced, within } from "./slices.js";

/**
 * The ways in which a JSON value misses a schema. `root` starts each path: `request`, say. A value
 * whose text has many `bytes` is given longer to match the schema's patterns.
 */
export type Validator = (value: unknown, root: string, bytes?: number) => SchemaIssue[];

/** A compiled schema. Nothing bounds the time that `match` takes. */
export interface Matcher {
  match(value: unknown, root: string): SchemaIssue[];
  /** Even a small value can take for ever. */
  explosive: boolean;
}

/** Keywords whose cost a schema's author or a caller can make explode. */
const SLOW_KEYWORDS = /"(pattern|patternProperties|format|uniqueItems|\$ref|\$\w+Ref)":/;
/** Keywords that depend on what ajv tracks across the members of a schema. */
const TRACKING_KEYWORDS = /"(unevaluated\w+|\$\w+Ref)":/;
const PATIENCE_MS = 500;
const MOST_CACHED = 2000;

/**
 * Blocks its thread while it compiles and matches, so it is for Toolkiln's own schemas: any other
 * goes to `validateJson`. Rejects, with ajv's own words, if the schema is not valid.
 */
export function validatorFor(schema: JsonSchema): Promise<Validator> {
  return validatorForText(JSON.stringify(schema));
}

const validators = new Map<string, Promise<Validator>>();

export function validatorForText(schema: string): Promise<Validator> {
  return cached(validators, schema, async (): Promise<Validator> => {
    const { match, explosive } = await sliced(await prepareCompile(schema));
    return (value, root, bytes = 0) => {
      if (!explosive) return match(value, root);
      const patience = Math.ceil(PATIENCE_MS * (1 + bytes / 2 ** 22));
      const message = "takes too long to match against its schema's patterns";
      return within(patience, () => match(value, root)) ?? [{ path: root, message }];
    };
  });
}

export function cached<T>(cache: Map<string, T>, schema: string, make: () => T): T {
  let made = cache.get(schema);
  if (!made) {
    if (cache.size >= MOST_CACHED) cache.clear();
    made = make();
    cache.set(schema, made);
  }
  return made;
}

/** Loads what a schema's text needs, and gives the step that compiles it, which may be cut short. */
export async function prepareCompile(text: string): Promise<() => Matcher> {
  const ajv = await createAjv(String(JSON.parse(text).$schema), text);
  return () => {
    // With `$async`, ajv would answer with a promise, which reads as a pass and rejects unhandled.
    const { $schema: _dialect, $async: _async, ...rules } = parseSchema(text);
    const check = ajv.compile(rules);
    const match: Matcher["match"] = (value, root) =>
      check.call({ unionsMet: 0 } satisfies Pass, value)
        ? []
        : describeIssues(check.errors ?? [], value, root);
    return { match, explosive: SLOW_KEYWORDS.test(text) };
  };
}

/** An instance a schema, so that one tool's `$id` cannot answer another's `$ref`. */
async function createAjv(dialect: string, text: string): Promise<Pick<Ajv, "compile">> {
  const options: Options = {
    strict: false,
    ownProperties: true,
    // Loading the meta-schema costs more than all the rest, and compiling catches the same faults.
    meta: false,
    validateSchema: false,
    // Copying a definition to each of its uses lets a small schema compile to a huge function.
    inlineRefs: false,
    logger: false,
    verbose: true,
    passContext: true,
  };
  // Once bundled, a CommonJS package has only its default export.
  const ajv = /20(19|20)-/.test(dialect)
    ? new (await import("ajv/dist/2020.js")).default.Ajv2020(options)
    : new (await import("ajv")).default.Ajv(options);
  for (const rule of EXACT_KEYWORDS) ajv.removeKeyword(rule.keyword).addKeyword(rule);
  if (!TRACKING_KEYWORDS.test(text)) (await import("./schema-members.js")).compileMembersApart(ajv);
  if (text.includes('"format":')) (await import("ajv-formats")).default.default(ajv);
  return ajv;
}
