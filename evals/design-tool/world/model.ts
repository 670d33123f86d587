import {
  type EmbedModel,
  isRecord,
  type Json,
  type JsonSchema,
  type ModelCall,
  own,
  schemaChoices,
} from "#core";
import { scriptedModel } from "#toolkiln";

/** What a field that the script knows nothing about is given, by its type. */
const BLANKS: Record<string, Json> = {
  string: "",
  number: 1,
  integer: 1,
  boolean: true,
  array: [],
};

/**
 * Answers a tool's `llm()`. The wording of the prompt and the form of the schema are the author's
 * choice, so it goes by the input that a prompt quotes, and fits its answer to the schema.
 */
export function standInModel(answers: Record<string, Json> = {}): ReturnType<typeof scriptedModel> {
  const tool = ({ messages, schema }: ModelCall): string => {
    const [, answer] =
      Object.entries(answers).find(([phrase]) =>
        messages.some(({ content }) => content.includes(phrase)),
      ) ?? [];
    if (answer === undefined) throw new Error("The prompt holds none of this case's inputs.");
    if (schema) return JSON.stringify(fit(answer, schema, schema));
    return typeof answer === "string" ? answer : JSON.stringify(answer);
  };
  return scriptedModel({ tool });
}

/** Keeps a tool's `embed()` from an embedding model that the environment names. */
export const NO_EMBEDDINGS: EmbedModel = {
  name: "none",
  embed: () => Promise.reject(new Error("No task needs embeddings.")),
};

/** The answer, or the nearest thing to it that the schema allows. */
function fit(answer: Json, schema: unknown, root: JsonSchema): Json {
  const choices = schemaChoices(schema, root);
  if (choices.some((choice) => takes(choice, answer))) return answer;

  const object = choices.find(({ properties }) => properties);
  if (object) return fitFields(answer, object, root);
  const [first = {}] = choices;
  return (first.const ?? own(BLANKS, String(first.type)) ?? null) as Json;
}

/** A field gets the answer's field of that name, or else the whole answer. */
function fitFields(answer: Json, { properties, required }: JsonSchema, root: JsonSchema): Json {
  const fields = Object.entries(properties as JsonSchema).flatMap(([key, field]) => {
    const part = isRecord(answer) && key in answer ? (answer[key] as Json) : answer;
    const fitted = fit(part, field, root);
    const isOptional = !(Array.isArray(required) && required.includes(key));
    return part === null && fitted !== null && isOptional ? [] : [[key, fitted]];
  });
  return Object.fromEntries(fields);
}

function takes(choice: JsonSchema, answer: Json): boolean {
  if ("const" in choice) return choice.const === answer;
  if (choice.properties) return false;
  const type = answer === null ? "null" : Array.isArray(answer) ? "array" : typeof answer;
  return [undefined, type].includes(choice.type === "integer" ? "number" : (choice.type as string));
}
