import {
  fieldsOf,
  isRecord,
  type Json,
  type JsonObject,
  type JsonSchema,
  listOf,
  own,
  schemaChoices,
} from "#core";
import type { Dice } from "./dice.js";
import { varyNumber, varyText } from "./scalars.js";

const DEEPEST = 5;
const WORDS = ["red apple", "Oak", "blue sky 42", "north"];

/** Makes values that keep a known value's character, within a schema. */
export class Variations {
  constructor(
    private readonly root: JsonSchema,
    private readonly dice: Dice,
  ) {}

  of(value: Json, schema: unknown): Json {
    const choices = schemaChoices(schema, this.root);
    if (choices.length > 1 && choices.every((choice) => "const" in choice))
      return this.invent(schema);
    const fitting = choices.find((choice) => fits(choice, value)) ?? {};
    if ("const" in fitting || value === null) return value;
    if (typeof value === "boolean") return this.dice.chance(0.5);
    if (typeof value === "number") return varyNumber(value, this.dice);
    if (typeof value === "string") return varyText(value, this.dice);
    return Array.isArray(value) ? this.ofList(value, fitting) : this.ofObject(value, fitting);
  }

  /** A first value, for a place where no known request has one. */
  invent(schema: unknown, depth = 0): Json {
    const choice = this.dice.pick(schemaChoices(schema, this.root)) ?? {};
    if ("const" in choice) return choice.const as Json;
    if (depth > 2 * DEEPEST || choice.type === "null") return null;
    const inner = (member: unknown): Json => this.invent(member, depth + 1);
    switch (choice.type) {
      case "boolean":
        return this.dice.chance(0.5);
      case "string":
        return this.dice.pick(WORDS);
      case "array":
        if (Array.isArray(choice.items)) return choice.items.map(inner);
        return Array.from({ length: depth < DEEPEST ? this.dice.between(2, 3) : 0 }, () =>
          inner(choice.items),
        );
      case "object": {
        const wanted = (key: string): boolean =>
          listOf(choice.required).includes(key) || (depth < DEEPEST && this.dice.chance(0.5));
        const fields = Object.entries(fieldsOf(choice)).filter(([key]) => wanted(key));
        if (isRecord(choice.additionalProperties))
          fields.push(["north", choice.additionalProperties]);
        return Object.fromEntries(fields.map(([key, field]) => [key, inner(field)]));
      }
      default:
        return Math.ceil(Number(choice.minimum ?? 1)) + this.dice.between(1, 9);
    }
  }

  private ofObject(value: JsonObject, schema: JsonSchema): Json {
    const { dice } = this;
    const fields = fieldsOf(schema);
    const keys = Object.keys(value);
    const surely = dice.pick(keys);
    const varied = Object.entries(value).map(([key, member]) => {
      const changes = key === surely || dice.chance(0.5);
      return [
        key,
        changes ? this.of(member, own(fields, key) ?? schema.additionalProperties) : member,
      ];
    });
    const added = Object.keys(fields).filter((key) => !keys.includes(key) && dice.chance(0.25));
    return Object.fromEntries([
      ...varied,
      ...added.map((key) => [key, this.invent(fields[key], DEEPEST - 1)]),
    ]);
  }

  private ofList(list: Json[], { items }: JsonSchema): Json {
    const { dice } = this;
    if (Array.isArray(items))
      return list.map((item, index) => (dice.chance(0.6) ? this.of(item, items[index]) : item));
    if (list.length === 0)
      return Array.from({ length: dice.between(1, 4) }, () => this.invent(items, 1));

    const vary = (item: Json): Json => this.of(item, items);
    const another = (): Json => (dice.chance(0.5) ? dice.pick(list) : vary(dice.pick(list)));
    return dice.pick<() => Json[]>([
      () => list.map((item) => (dice.chance(0.5) ? vary(item) : item)),
      () => list.map(vary),
      () => dice.shuffle(list),
      () => list.toSpliced(dice.between(0, list.length), 0, another()),
      () => Array.from({ length: dice.between(2, Math.min(list.length + 2, 8)) }, another),
    ])();
  }
}

function fits(choice: JsonSchema, value: Json): boolean {
  if ("const" in choice) return choice.const === value;
  const type = value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
  return choice.type === type || (choice.type === "integer" && type === "number");
}
