import {
  badArgument,
  excerpt,
  type Failure,
  fieldsOf,
  type JsonSchema,
  listOf,
  own,
  schemaChoices,
} from "#core";

export interface Column {
  header: string;
  /** The field of the request that it fills. */
  field: string;
  required: boolean;
  /** What the field may hold. */
  choices: JsonSchema[];
}

/** Matches headers to the request's fields. A column with no header is `undefined`. */
export function columnsOf(
  headers: string[],
  schema: JsonSchema,
  origin: string,
): (Column | undefined)[] {
  const refuse = (cause: string): Failure => badArgument(origin, `${origin} ${cause}.`);
  // A request may be a union of objects. A field is required only if all of them need it.
  const shapes = schemaChoices(schema, schema).filter(({ type = "object" }) => type === "object");
  if (shapes.length === 0)
    throw refuse("names fields, but the request is not an object. Give it as JSON lines");
  const fields = [...new Set(shapes.flatMap((shape) => Object.keys(fieldsOf(shape))))];
  const isRequired = (field: string): boolean =>
    shapes.every(({ required }) => listOf(required).includes(field));

  const taken = new Map<string, number>();
  const columns = headers.map((header, index) => {
    if (header === "") return undefined;
    const found = `has ${excerpt(header)} in column ${index + 1}`;
    const [field = header, rival] = namesLike(header, fields);
    if (rival) throw refuse(`${found}, which could be ${field} or ${rival}. Spell it exactly`);
    if (taken.has(field))
      throw refuse(`${found}, which repeats column ${taken.get(field)}. Remove one of them`);
    taken.set(field, index + 1);
    const choices = shapes.flatMap((shape) => {
      const { additionalProperties: others = !shape.properties } = shape;
      return schemaChoices(own(fieldsOf(shape), field) ?? others, schema);
    });
    if (choices.length > 0) return { header, field, required: isRequired(field), choices };
    const fix = `Rename or remove it, and keep the header in the first row. The fields are: ${fields.join(", ") || "none"}`;
    throw refuse(`${found}, which is not a field of the request. ${fix}`);
  });

  const missing = fields.filter((field) => isRequired(field) && !taken.has(field));
  if (missing.length === 0) return columns;
  throw refuse(`lacks what the request needs. Add a column for: ${missing.join(", ")}`);
}

/** The exact name, or else those that differ only in case, spaces, `_` and `-`. */
function namesLike(header: string, names: string[]): string[] {
  const bare = (name: string): string =>
    name
      .normalize()
      .toLowerCase()
      .replace(/[\s_-]/g, "");
  return names.includes(header) ? [header] : names.filter((name) => bare(name) === bare(header));
}
