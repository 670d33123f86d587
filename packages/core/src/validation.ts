import { Script } from "node:vm";
import type { Ajv, Options } from "ajv";
import type { SchemaIssue } from "./errors.js";
import { isRecord, type JsonSchema } from "./json.js";
import { describeIssues } from "./schema-issues.js";
import { EXACT_KEYWORDS, parseSchema } from "./schema-keywords.js";
import type { Pass } from "./schema-unions.js";

/**
 * The ways in which a JSON value misses a schema. `root` starts each path: `request`, say. A value
 * whose text has many `bytes` is given longer to match the schema's patterns.
 */
export type Validator = (value: unknown, root: string, bytes?: number) => SchemaIssue[];

/** Keywords whose cost a schema's author or a caller can make explode. */
const SLOW_KEYWORDS = /"(pattern|patternProperties|format|uniqueItems|\$ref|\$\w+Ref)":/;
/** Keywords that depend on what ajv tracks across the members of a schema. */
const TRACKING_KEYWORDS = /"(unevaluated\w+|\$\w+Ref)":/;
const PATIENCE_MS = 500;
const MOST_CACHED = 2000;

const validators = new Map<string, Promise<Validator>>();

/** Rejects, with ajv's own words, if the schema is not valid. */
export function validatorFor(schema: JsonSchema): Promise<Validator> {
  const text = JSON.stringify(schema);
  let validator = validators.get(text);
  if (!validator) {
    if (validators.size >= MOST_CACHED) validators.clear();
    validator = compile(text);
    validators.set(text, validator);
  }
  return validator;
}

async function compile(text: string): Promise<Validator> {
  // With `$async`, ajv would answer with a promise, which reads as a pass and rejects unhandled.
  const { $schema: dialect, $async: _async, ...rules } = parseSchema(text);
  const check = (await createAjv(String(dialect), text)).compile(rules);
  const slow = SLOW_KEYWORDS.test(text);
  return (value, root, bytes = 0) => {
    const patience = Math.ceil(PATIENCE_MS * (1 + bytes / 2 ** 22));
    const judge = (): boolean => check.call({ unionsMet: 0 } satisfies Pass, value);
    const verdict = slow ? within(patience, judge) : judge();
    if (verdict === undefined) {
      return [{ path: root, message: "takes too long to match against its schema's patterns" }];
    }
    return verdict ? [] : describeIssues(check.errors ?? [], value, root);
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

const callCheck = new Script("check()");
const realm: { check?: () => boolean } = {};

/** V8 can interrupt a script, even inside a regular expression. `undefined` means that it did. */
function within(timeout: number, check: () => boolean): boolean | undefined {
  realm.check = check;
  try {
    return callCheck.runInNewContext(realm, { timeout });
  } catch (thrown) {
    if (isRecord(thrown) && thrown.code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return undefined;
    throw thrown;
  } finally {
    realm.check = undefined;
  }
}
