// ajv writes a schema as one function, with each field, item or branch nested in the one before.
// A wide schema then overflows the stack, as does a large one that recurs, and a recursive union
// walks a value once for each branch at each level. Here each member gets a function of its own.
import { _, type Ajv, type AnySchema, type CodeKeywordDefinition, type SchemaObjCxt } from "ajv";
import { compileSchema, resolveRef, SchemaEnv } from "ajv/dist/compile/index.js";
import { escapeJsonPointer } from "ajv/dist/compile/util.js";
import type { Cause } from "./schema-issues.js";
import { tagsOf } from "./schema-parts.js";
import { type Check, unionCheck } from "./schema-unions.js";

/** Members whose text is shorter than this, and that cannot recur, are faster left to ajv. */
const MOST_INLINED = 2000;

type Validate = NonNullable<SchemaEnv["validate"]>;
const compiled = new WeakMap<SchemaEnv, Map<string, Validate>>();

const KEYWORDS = {
  properties: fieldsCheck,
  items: tupleCheck,
  prefixItems: tupleCheck,
  anyOf: branchesCheck,
  oneOf: branchesCheck,
};

/** The validators of `ajv` must then be called with a new `Pass` as `this`. */
export function compileMembersApart(ajv: Pick<Ajv, "getKeyword">): void {
  for (const [keyword, checkOf] of Object.entries(KEYWORDS)) {
    const rule = ajv.getKeyword(keyword) as CodeKeywordDefinition | false;
    if (!rule) continue;
    const { code: inline, error } = rule;
    rule.error = {
      message: error?.message ?? "is not valid",
      params: ({ params }) => _`{causes: ${params.causes ?? null}}`,
    };
    rule.code = (cxt) => {
      const { gen, schema, data, it } = cxt;
      const text = keyword === "items" && !Array.isArray(schema) ? "" : JSON.stringify(schema);
      if (text.length < MOST_INLINED && !text.includes('"$ref":')) return inline(cxt);
      const check = gen.scopeValue("keyword", { ref: checkOf(schema, it, keyword) });
      const causes = gen.const("causes", _`${check}(${data}, this)`);
      cxt.setParams({ causes });
      cxt.fail(causes);
    };
  }
}

function memberCheck(member: AnySchema, it: SchemaObjCxt, key?: string): Check<Cause> {
  const validate = compileOnce(member, it);
  const step = key === undefined ? "" : `/${escapeJsonPointer(key)}`;
  return (value, pass) =>
    validate.call(pass, value) ? undefined : { step, errors: validate.errors ?? [] };
}

/** The fields of a wide type are mostly alike, and the host waits while each is compiled. */
function compileOnce(member: AnySchema, { self, schemaEnv, baseId }: SchemaObjCxt): Validate {
  const { root, localRefs } = schemaEnv;
  const known = compiled.get(root) ?? new Map<string, Validate>();
  compiled.set(root, known);
  const key = baseId + JSON.stringify(member);
  const env = new SchemaEnv({ schema: { allOf: [member] }, root, localRefs, baseId });
  const validate = known.get(key) ?? (compileSchema.call(self, env).validate as Validate);
  known.set(key, validate);
  return validate;
}

function fieldsCheck(fields: Record<string, AnySchema>, it: SchemaObjCxt): Check {
  const checks = new Map(
    Object.entries(fields).map(([key, field]) => [key, memberCheck(field, it, key)]),
  );
  return (value, pass) => {
    for (const key of Object.keys(value as object)) {
      const cause = checks.get(key)?.((value as Record<string, unknown>)[key], pass);
      if (cause) return [cause];
    }
  };
}

function tupleCheck(items: AnySchema[], it: SchemaObjCxt): Check {
  const check = fieldsCheck({ ...items } as object as Record<string, AnySchema>, it);
  return (value, pass) => check((value as unknown[]).slice(0, items.length), pass);
}

function branchesCheck(members: AnySchema[], it: SchemaObjCxt, keyword: string): Check {
  const branches = members.map((member) => {
    const { $ref } = Object(member);
    const target = $ref && resolveRef.call(it.self, it.schemaEnv.root, it.baseId, $ref);
    const tags = tagsOf(Object(target instanceof SchemaEnv ? target.schema : member));
    return { tags, check: memberCheck(member, it) };
  });
  return unionCheck(branches, keyword === "oneOf");
}
