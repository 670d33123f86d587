import { Failure, type JsonSchema, type TestCase } from "#core";
import { refusalOf } from "#toolbox";

/** No draft could meet an example that does not fit the request's type, so none is paid for. */
export async function refuseInvalidExamples(
  name: string,
  schema: JsonSchema,
  examples: readonly TestCase[],
): Promise<void> {
  for (const example of examples) {
    const refusal = await refusalOf(name, schema, example.request);
    if (!refusal) continue;
    const message = `In ${example.name}: ${refusal.error.message}`;
    throw new Failure("invalid_argument", message, { argument: "examples" });
  }
}
