import { type CallSchemas, declareRecursive, isFailure, own } from "#core";

/** Looks up other tools, and leaves out the names that it does not know. */
export type SchemasOf = (names: string[]) => Promise<Record<string, CallSchemas>>;

/** The schemas of the named tools and nothing else, in a form that can be sent to the thread. */
export async function schemasFor(
  names: string[],
  schemasOf: SchemasOf,
): Promise<Record<string, CallSchemas>> {
  const known = names.length > 0 ? await schemasOf(names) : {};
  const calls = names.flatMap((name) => {
    const { requestSchema, resultSchema } = own(known, name) ?? {};
    return requestSchema ? [[name, { requestSchema, resultSchema }]] : [];
  });
  return JSON.parse(JSON.stringify(Object.fromEntries(calls)));
}

/**
 * Checks a source against the called tools' exact types and, failing that, against flat ones, which
 * are `unknown` where they recur: code that was written for those may cast, and must still build.
 * If both fail, the faults are those of the exact types.
 */
export async function checkWithCalls<Checked>(
  calls: Record<string, CallSchemas>,
  check: (flatCalls: boolean) => Promise<Checked>,
): Promise<Checked> {
  try {
    return await check(false);
  } catch (thrown) {
    if (!isFailure(thrown, "check_failed") || !Object.values(calls).some(recurs)) throw thrown;
    return check(true).catch((again: unknown) => {
      throw isFailure(again, "check_failed") ? thrown : again;
    });
  }
}

function recurs({ requestSchema, resultSchema = {} }: CallSchemas): boolean {
  return [requestSchema, resultSchema].some((schema) => declareRecursive("Type", schema));
}
