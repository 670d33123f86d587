const MOST_CAUSES = 5;

/** What lies behind an error, as text to follow its message: `, caused by TypeError: …`. */
export function describeCauses(thrown: unknown, describe: (cause: unknown) => string): string {
  // A Set's iterator also visits what is added while it runs, and visits nothing twice.
  const chain = new Set([thrown]);
  for (const link of chain) {
    if (!(link instanceof Error) || chain.size > MOST_CAUSES) continue;
    const parts = link instanceof AggregateError ? link.errors.slice(0, MOST_CAUSES) : [];
    for (const cause of [...parts, link.cause]) if (cause !== undefined) chain.add(cause);
  }
  return [...chain]
    .slice(1)
    .map((cause) => `, caused by ${describe(cause)}`)
    .join("");
}

/** fetch says only "fetch failed", and a name with several addresses fails once for each. */
export function rootCause(thrown: unknown): unknown {
  if (thrown instanceof AggregateError) return rootCause(thrown.errors[0]);
  return thrown instanceof Error && thrown.cause ? rootCause(thrown.cause) : thrown;
}
