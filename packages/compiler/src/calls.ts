import { type CallSchemas, own } from "#core";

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
