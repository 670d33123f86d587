import type { ErrorObject } from "ajv";
import type { SchemaIssue } from "./errors.js";
import { formatPath, isRecord, own } from "./json.js";
import { excerpt } from "./text.js";

const MOST_ISSUES = 5;
const MOST_FIELDS_LISTED = 50;

/** A value of each format that a value can miss. */
const FORMAT_EXAMPLES: Record<string, string | number> = {
  date: "2025-01-31",
  time: "09:30:00Z",
  "date-time": "2025-01-31T09:30:00Z",
  "iso-time": "09:30:00",
  "iso-date-time": "2025-01-31T09:30:00",
  duration: "P1DT2H30M",
  uri: "https://example.com/page",
  "uri-reference": "../page?q=1",
  "uri-template": "https://example.com/users/{id}",
  url: "https://example.com/page",
  email: "name@example.com",
  hostname: "api.example.com",
  ipv4: "192.0.2.1",
  ipv6: "2001:db8::1",
  regex: "^[a-z]+$",
  uuid: "3f2b8c1e-7a4d-4e9b-b6c5-0d1e2f3a4b5c",
  "json-pointer": "/rows/0/name",
  "json-pointer-uri-fragment": "#/rows/0/name",
  "relative-json-pointer": "1/name",
  byte: "aGVsbG8=",
  int32: 42,
  int64: 42,
};

/** The errors of a member that was checked apart. Their paths start at `step`, a JSON Pointer. */
export interface Cause {
  step: string;
  errors: ErrorObject[];
}

/** Puts ajv's errors into words that name the field, and what would be right there. */
export function describeIssues(errors: ErrorObject[], value: unknown, root: string): SchemaIssue[] {
  const issues = mostTelling(unfold({ step: "", errors }, "", new Set())).map((error) =>
    describe(error, formatPath(root, stepsTo(error.instancePath, value))),
  );
  const distinct = new Map(issues.map((issue) => [formatIssues([issue]), issue]));
  return [...distinct.values()].slice(0, MOST_ISSUES);
}

/** Puts its causes in the place of each error that has some. Branches may share one. */
function unfold({ step, errors }: Cause, above: string, seen: Set<Cause>): ErrorObject[] {
  return errors.flatMap((error) => {
    const instancePath = above + step + error.instancePath;
    const causes: Cause[] = error.params.causes ?? [];
    if (causes.length === 0) return [{ ...error, instancePath }];
    const fresh = causes.filter((cause) => !seen.has(cause) && seen.add(cause));
    return fresh.flatMap((cause) => unfold(cause, instancePath, seen));
  });
}

/** A union reports each branch and then itself. The branch that got furthest says the most. */
function mostTelling(errors: ErrorObject[]): ErrorObject[] {
  const branches = errors.filter(({ keyword }) => !/^(anyOf|oneOf|propertyNames)$/.test(keyword));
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
  if (error.propertyName !== undefined) {
    const rule = keyword === "not" ? "" : ` (a name ${error.message?.replace("NOT", "not")})`;
    return {
      path: formatPath(path, [error.propertyName]),
      message: `is not an allowed name${rule}`,
    };
  }
  switch (keyword) {
    case "required": {
      const extra = isRecord(data) ? Object.keys(data).filter((key) => !fields.includes(key)) : [];
      const closed = parentSchema?.additionalProperties === false;
      const hint = closed && extra.length > 0 ? `, and ${excerpt(extra[0])} is not a field` : "";
      return { path: formatPath(path, [params.missingProperty]), message: `is missing${hint}` };
    }
    case "additionalProperties": {
      const listed = fields.slice(0, MOST_FIELDS_LISTED).join(", ");
      const more =
        fields.length > MOST_FIELDS_LISTED ? ` and ${fields.length - MOST_FIELDS_LISTED} more` : "";
      const known = fields.length > 0 ? `the fields are ${listed}${more}` : "there are none";
      const message = `is not a known field (${known})`;
      return { path: formatPath(path, [params.additionalProperty]), message };
    }
    case "enum":
      return { path, message: `must be one of ${excerpt(schema, 200)}, ${instead}` };
    case "const":
      return { path, message: `must be ${excerpt(schema)}, ${instead}` };
    case "format": {
      const example = excerpt(own(FORMAT_EXAMPLES, params.format));
      return { path, message: `${error.message}, such as ${example}, ${instead}` };
    }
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
