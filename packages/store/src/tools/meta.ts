import {
  DEFAULT_LIMITS,
  excerpt,
  invalidArgument,
  isFailure,
  isRecord,
  parseCount,
  parseDollars,
  parseJson,
  parseLimits,
  parsePermissions,
  type ToolMeta,
} from "#core";
import { jsonText } from "../disk/json.js";
import { META_FILE } from "../disk/paths.js";
import { isDigest } from "./digest.js";

/** What could be made of a meta.json. Where there is a `fault`, `meta` is blank in part or whole. */
export interface ParsedMeta {
  meta: ToolMeta;
  /** Whole sentences. */
  fault?: string;
  /** A later release wrote it, so this one must leave it alone. */
  tooNew?: boolean;
}

/** Throws `invalid_argument` unless the value suits the field. */
type Check = (value: unknown, field: string) => unknown;

function must(wanted: string, fits: (value: unknown) => boolean): Check {
  return (value, field) => {
    if (!fits(value)) throw invalidArgument(field, wanted, value);
  };
}

const isText = (value: unknown): boolean => typeof value === "string";
const text = must("text", isText);
const object = must("an object", isRecord);
const recordOf = (wanted: string, fits: (item: unknown) => boolean): Check =>
  must(`a record of ${wanted}`, (value) => isRecord(value) && Object.values(value).every(fits));

const CHECKS: Record<keyof ToolMeta, Check> = {
  format: must("1", (value) => value === 1),
  uses: (value, field) => parseCount(field, value, 0),
  lastUsedAt: must("a date or null", (value) => value === null || isText(value)),
  version: (value, field) => parseCount(field, value, 1),
  digest: must('"sha256:" and 64 hexadecimal digits', isDigest),
  createdAt: text,
  purpose: text,
  request: text,
  signature: text,
  docstring: must("text", (value) => value === undefined || isText(value)),
  effects: must("a list of effects", (value) => Array.isArray(value) && value.every(isText)),
  permissions: parsePermissions,
  maxTime: (value, field) => parseLimits({ maxTime: parseCount(field, value, 1) }),
  maxCost: (value, field) => parseDollars(field, value),
  maxMemory: (value, field) => parseLimits({ maxMemory: parseCount(field, value, 1) }),
  packages: recordOf("versions", isText),
  requestSchema: object,
  resultSchema: object,
  calls: recordOf("schemas", (item) => isRecord(item) && isRecord(item.requestSchema)),
  reach: recordOf("permissions", (item) => isRecord(item) && isRecord(item.permissions)),
};

export function blankMeta(): ToolMeta {
  return {
    format: 1,
    uses: 0,
    lastUsedAt: null,
    version: 0,
    digest: "",
    createdAt: "",
    purpose: "",
    request: "",
    signature: "",
    effects: [],
    permissions: {},
    ...DEFAULT_LIMITS,
    packages: {},
    requestSchema: {},
    resultSchema: {},
    calls: {},
    reach: {},
  };
}

export function parseMeta(source: string | undefined): ParsedMeta {
  const unreadable = (fault: string): ParsedMeta => ({ meta: blankMeta(), fault });
  if (source === undefined) return unreadable(`${META_FILE} is missing.`);
  let fields: unknown;
  const syntaxFault = faultOf(() => {
    fields = parseJson(source, META_FILE);
  });
  if (syntaxFault) return unreadable(syntaxFault);
  if (!isRecord(fields)) return unreadable(`${META_FILE} holds ${excerpt(fields)}, not an object.`);
  if (typeof fields.format === "number" && fields.format > 1) {
    const fault = `${META_FILE} has format ${fields.format}, and this release reads only format 1.`;
    return { ...unreadable(fault), tooNew: true };
  }
  return checkFields({ uses: 0, lastUsedAt: null, ...fields });
}

/** The text of meta.json. The counters come first: see counters.ts. */
export function metaText({ format, uses, lastUsedAt, ...rest }: ToolMeta): string {
  return jsonText({ format, uses, lastUsedAt, ...rest });
}

/** A bad field is blanked and the others are kept, so that the tool can be built again from them. */
function checkFields(fields: Record<string, unknown>): ParsedMeta {
  let first: string | undefined;
  for (const [field, check] of Object.entries(CHECKS)) {
    const fault = faultOf(() => check(fields[field], field));
    if (!fault) continue;
    first ??= `In ${META_FILE}: ${fault}`;
    fields[field] = blankMeta()[field as keyof ToolMeta];
  }
  return { meta: fields as unknown as ToolMeta, fault: first };
}

function faultOf(check: () => unknown): string | undefined {
  try {
    check();
    return undefined;
  } catch (thrown) {
    if (isFailure(thrown, "invalid_argument")) return thrown.message;
    throw thrown;
  }
}
