import {
  type Failure,
  invalidArgument,
  isRecord,
  type Options,
  type Permissions,
  parsePermissions,
} from "#core";

/** Carries a toolbox's `allow` past a call's own, so that the call can only narrow it. */
const OUTER_CEILINGS = Symbol("outer ceilings");
type Merged = Options & { [OUTER_CEILINGS]?: Permissions[] };

const isPath = (value: unknown): boolean =>
  typeof value === "string" && value !== "" && !value.includes("\0");
const isFunction = (value: unknown): boolean => typeof value === "function";
const isLookup = (value: unknown): boolean => isRecord(value) || isFunction(value);
const isListOf = (value: unknown, fits: (item: unknown) => boolean): boolean =>
  Array.isArray(value) && value.every(fits);

const FORMS: [keyof Options, string, (value: unknown) => boolean][] = [
  ["dir", "the path of a folder", isPath],
  ["home", "the path of a folder", isPath],
  ["workspace", "the path of a folder", isPath],
  ["protect", "a list of paths", (value) => isListOf(value, isPath)],
  ["onInterrupt", "a function or a list of them", (value) => isListOf([value].flat(), isFunction)],
  ["onEvent", "a function", isFunction],
  ["signal", "an AbortSignal", (value) => value instanceof AbortSignal],
  [
    "trust",
    "true or a list of digests",
    (value) => typeof value === "boolean" || isListOf(value, isPath),
  ],
  ["secrets", "a record or a function", isLookup],
  ["env", "a record or a function", isLookup],
  ["external", "a record of tools by name", isRecord],
  [
    "maxWorkers",
    "a whole number, 1 or more",
    (value) => Number.isInteger(value) && Number(value) >= 1,
  ],
  ["recordUse", "true or false", (value) => typeof value === "boolean"],
];

export function checkOptions(options: Options): void {
  const fault = faultIn(options);
  if (fault) throw fault;
}

function faultIn(options: unknown): Failure | undefined {
  if (!isRecord(options)) return invalidArgument("options", "an object", options);
  for (const [key, wanted, fits] of FORMS) {
    const value = options[key];
    if (value === undefined || fits(value)) continue;
    // What was given in place of `secrets` may be one.
    return invalidArgument(key, wanted, key === "secrets" ? typeof value : value);
  }
  return undefined;
}

export function ceilingsOf(options: Merged): Permissions[] {
  const all = [...(options[OUTER_CEILINGS] ?? []), options.allow];
  return all.flatMap((allow) => (allow === undefined ? [] : [parsePermissions(allow, "allow")]));
}

/** A call's options over its toolbox's. Handlers, listeners, signals and ceilings add up. */
export function mergeOptions<Call extends Options>(bound: Merged, call?: Call): Call {
  if (call === undefined) return bound as Call;
  // Options that are wrong go on as they are, for the function that gets them to refuse.
  if (faultIn(bound)) return bound as Call;
  if (faultIn(call)) return call;
  const given = Object.entries(call).filter(([, value]) => value !== undefined);
  const merged: Merged = { ...bound, ...Object.fromEntries(given) };
  merged.onInterrupt = [call.onInterrupt ?? [], bound.onInterrupt ?? []].flat();
  if (bound.allow && call.allow)
    merged[OUTER_CEILINGS] = [...(bound[OUTER_CEILINGS] ?? []), bound.allow];
  if (bound.external && call.external) merged.external = { ...bound.external, ...call.external };
  if (bound.signal && call.signal) merged.signal = AbortSignal.any([bound.signal, call.signal]);
  if (bound.onEvent && call.onEvent) {
    const listeners = [call.onEvent, bound.onEvent];
    merged.onEvent = (event) => Promise.all(listeners.map(async (listener) => listener(event)));
  }
  return merged as Call;
}
