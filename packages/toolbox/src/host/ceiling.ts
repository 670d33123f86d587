// The `ceiling` option: the limits that no save or call can pass.
import {
  badArgument,
  DEFAULT_LIMITS,
  formatDollars,
  formatTime,
  isFailure,
  type LimitOptions,
  type Limits,
  parseLimits,
  type ToolkilnError,
} from "#core";

const LIMITS = {
  maxTime: { code: "time_limit", spell: formatTime },
  maxCost: { code: "cost_limit", spell: formatDollars },
  maxMemory: { code: "memory_limit", spell: (megabytes: number) => `${megabytes} MB` },
};
const NAMES = Object.keys(LIMITS) as (keyof Limits)[];

/** Gives numbers, for the limits that it names. */
export function parseCeiling({ ceiling: given }: { ceiling?: LimitOptions }): Partial<Limits> {
  if (!given) return {};
  try {
    const limits = parseLimits(given);
    const named = NAMES.filter((name) => given[name] !== undefined);
    return Object.fromEntries(named.map((name) => [name, limits[name]]));
  } catch (thrown) {
    if (!isFailure(thrown, "invalid_argument")) throw thrown;
    throw badArgument("ceiling", `ceiling.${thrown.message}`);
  }
}

/** `limits`, with each that is over the ceiling brought down to it. */
export function underCeiling<T extends Partial<Limits>>(limits: T, ceiling: Partial<Limits>): T {
  const lowered = { ...limits };
  for (const name of NAMES) {
    const most = ceiling[name];
    if (most !== undefined) lowered[name] = Math.min(limits[name] ?? most, most);
  }
  return lowered;
}

/** A new version's limits. One that is left out is lowered to the ceiling; one that is given must fit. */
export function limitsToSave(
  given: LimitOptions,
  ceiling: Partial<Limits>,
  defaults: Limits = DEFAULT_LIMITS,
): Limits {
  const limits = parseLimits(given, underCeiling(defaults, ceiling));
  for (const name of NAMES) {
    const { spell } = LIMITS[name];
    const most = ceiling[name] ?? limits[name];
    if (limits[name] <= most) continue;
    throw badArgument(
      name,
      `${name} is ${spell(limits[name])}, over the ceiling of ${spell(most)}.`,
    );
  }
  return limits;
}

/** A run that has met a limit is advised to raise it, which is not enough if that is the ceiling. */
export function blamingCeiling(error: ToolkilnError, ceiling: Partial<Limits>): ToolkilnError {
  const name = NAMES.find((limit) => LIMITS[limit].code === error.code);
  if (!name || Reflect.get(error.details, name) !== ceiling[name]) return error;
  return { ...error, message: `${error.message} The host's ceiling would have to be raised too.` };
}
