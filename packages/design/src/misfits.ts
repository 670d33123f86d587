import { Failure, type JsonSchema, type TestCase } from "#core";
import { refusalOf } from "#toolbox";

/** No draft could meet an example that does not fit the request's type, so none is paid for. */
export async function refuseMisfits(
  name: string,
  schema: JsonSchema,
  examples: readonly TestCase[],
): Promise<void> {
  for (const example of examples) {
    const refusal = await refusalOf(name, schema, example.request);
    if (!refusal) continue;
    throw new Failure("invalid_argument", `In ${example.name}: ${refusal.error.message}`, {
      argument: "examples",
    });
  }
}
