import type { ErrorObject } from "ajv";
import type { SchemaIssue } from "./errors.js";
import { formatPath, isRecord } from "./json.js";
import { excerpt } from "./text.js";

const MOST_ISSUES = 5;

/** Puts ajv's errors into words that name the field, and what would be right there. */
export function describeIssues(errors: ErrorObject[], value: unknown, root: string): SchemaIssue[] {
  const issues = mostTelling(errors).map((error) =>
    describe(error, formatPath(root, stepsTo(error.instancePath, value))),
  );
  const distinct = new Map(issues.map((issue) => [formatIssues([issue]), issue]));
  return [...distinct.values()].slice(0, MOST_ISSUES);
}

/** A union reports each branch and then itself. The branch that got furthest says the most. */
function mostTelling(errors: ErrorObject[]): ErrorObject[] {
  const branches = errors.filter(({ keyword }) => keyword !== "anyOf" && keyword !== "oneOf");
  const candidates = branches.length > 0 ? branches : errors;
  const depth = ({ instancePath }: ErrorObject): number => instancePath.split("/").length;
  const deepest = candidates.reduce((most, error) => Math.max(most, depth(error)), 0);
  const furthest = candidates.filter((error) => depth(error) === deepest);
  if (furthest.some(({ keyword }) => keyword !== "const" && keyword !== "enum")) return furthest;
  // A branch that failed on its tag got no further than one that lacks a field beside the tag.
  const aboutFields = candidates.filter(
    (error) =>
      depth(error) === deepest - 1 && /^(required|additionalProperties)$/.test(error.keyword),
  );
  return [...aboutFields, ...furthest];
}

/** Issues as one sentence, less its full stop. Several are the branches of a union. */
export function formatIssues(issues: readonly SchemaIssue[]): string {
  return issues.map(({ path, message }) => `${path} ${message}`).join("; or ");
}

function describe(error: ErrorObject, path: string): SchemaIssue {
  const { keyword, params, data, schema, parentSchema } = error;
  const fields = Object.keys(parentSchema?.properties ?? {});
  const instead = `but it is ${excerpt(data, 40)}`;
  switch (keyword) {
    case "required": {
      const extra = isRecord(data) ? Object.keys(data).filter((key) => !fields.includes(key)) : [];
      const closed = parentSchema?.additionalProperties === false;
      const hint = closed && extra.length > 0 ? `, and ${excerpt(extra[0])} is not a field` : "";
      return { path: formatPath(path, [params.missingProperty]), message: `is missing${hint}` };
    }
    case "additionalProperties": {
      const known = fields.length > 0 ? `the fields are ${fields.join(", ")}` : "there are none";
      const message = `is not a known field (${known})`;
      return { path: formatPath(path, [params.additionalProperty]), message };
    }
    case "enum":
      return { path, message: `must be one of ${excerpt(schema, 200)}, ${instead}` };
    case "const":
      return { path, message: `must be ${excerpt(schema)}, ${instead}` };
    case "type":
      return { path, message: `must be ${[params.type].flat().join(" or ")}, ${instead}` };
    default:
      return { path, message: `${error.message?.replace("NOT", "not")}, ${instead}` };
  }
}

/** A JSON Pointer does not say whether `0` is an index or a key; the value does. */
function stepsTo(pointer: string, value: unknown): (string | number)[] {
  let holder = value;
  return pointer
    .split("/")
    .slice(1)
    .map((escaped) => {
      const key = escaped.replaceAll("~1", "/").replaceAll("~0", "~");
      const step = Array.isArray(holder) ? Number(key) : key;
      holder = (holder as Record<string, unknown>)[key];
      return step;
    });
}
