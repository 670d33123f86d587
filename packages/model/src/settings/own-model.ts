import {
  badArgument,
  type EmbedModel,
  invalidArgument,
  isRecord,
  type Model,
  parseDollars,
} from "#core";
import { parsePrice } from "./price.js";
import { parseModelName } from "./variables.js";

/** Checks a user's model, and returns that very object: its methods may need their `this`. */
export function parseOwnModel(given: unknown): Model {
  const model = withMethod("model", given, "complete");
  parsePrice("model.price", model.price);
  if (model.servesTools !== undefined && typeof model.servesTools !== "boolean") {
    throw invalidArgument("model.servesTools", "true or false", model.servesTools);
  }
  return given as Model;
}

export function parseOwnEmbedModel(given: unknown): EmbedModel {
  const { price } = withMethod("embedModel", given, "embed");
  if (price !== undefined)
    parseDollars("embedModel.price.input", (price as EmbedModel["price"])?.input);
  return given as EmbedModel;
}

/** The object is not quoted back: it may be some other library's client, with a key inside. */
function withMethod(argument: string, given: unknown, method: string): Record<string, unknown> {
  if (!isRecord(given) || typeof given[method] !== "function") {
    const wanted = `a model's name, or an object with the method ${method}()`;
    throw badArgument(argument, `${argument} must be ${wanted}.`);
  }
  parseModelName(`${argument}.name`, given.name);
  return given;
}
