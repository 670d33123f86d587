import { canonicalJson, type Json, type JsonSchema, sliced, validateJson } from "#core";
import { Dice } from "./dice.js";
import { Variations } from "./variations.js";

const WANTED = 24;
const MOST_TRIES = 20 * WANTED;

/**
 * Valid requests that resemble the known ones, shortest first, and the same every time. They stay
 * clear of empty and extreme values: two right tools differ on those, where the purpose is silent.
 */
export async function plausibleRequests(
  schema: JsonSchema,
  known: readonly Json[],
  signal?: AbortSignal,
): Promise<Json[]> {
  const dice = new Dice("requests");
  const variations = new Variations(schema, dice);
  const seen = new Set(known.map(canonicalJson));
  const found: { request: Json; size: number }[] = [];

  for (let tries = 0; tries < MOST_TRIES && found.length < WANTED; tries++) {
    const request = await sliced(() =>
      variations.of(known.length > 0 ? dice.pick(known) : variations.invent(schema), schema),
    );
    const text = canonicalJson(request);
    if (!seen.has(text) && (await validateJson(schema, text, "request", { signal })).length === 0)
      found.push({ request, size: text.length });
    seen.add(text);
  }
  return found.sort((a, b) => a.size - b.size).map(({ request }) => request);
}
