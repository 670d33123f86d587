// The ways to run one case: sealed, as it is, or not at all.
import { SealedWorld } from "#capabilities";
import {
  type Answer,
  attempt,
  type Behaviour,
  type Case,
  type ErrorCode,
  Failure,
  type Json,
  type JsonSchema,
  type Result,
  zoneNamed,
} from "#core";
import type { Code } from "../build/candidate.js";
import type { Host } from "../host/host.js";
import { draftProgram, execute, type Program } from "../run/execute.js";
import { assertAllowed } from "../run/granted.js";
import { encodeRequest } from "../run/request.js";
import { Run, type RunSetting } from "../run/run.js";

/** What a tool's clock reads in a test. Saved cases depend on it, so it never changes. */
export const PINNED_TIME = "2025-01-15T12:00:00.000Z";

/** A draft that loops for ever must not hold a design up for minutes a case. */
export const CASE_TIME = 10_000;

/** These say nothing about the tool. */
const NOT_ANSWERS: readonly ErrorCode[] = ["aborted", "sandbox_error"];

/** Runs a tool in the world that a case gives it, within its permissions and the host's `allow`. */
export async function runSealed(
  host: Host,
  code: Code,
  { request, given = {}, does }: Case,
  { coverage }: Pick<Program, "coverage"> = {},
): Promise<Behaviour> {
  const { permissions } = code.manifest;
  assertAllowed(host, code.name, permissions);
  const now = new Date(given.now ?? PINNED_TIME);
  const timeZone = given.timeZone && zoneNamed(given.timeZone);
  const test = { pinnedTime: now.getTime(), timeZone, maxTime: CASE_TIME };
  const world = new SealedWorld(given, now.toISOString());
  try {
    const actual = await runCase(host, code, request, { permissions, coverage }, { test, world });
    return { actual, ...world.observe(does) };
  } finally {
    world.close();
  }
}

/** What a tool makes of a request under a pinned clock. Unless `granted` says so, it is a draft. */
export function answerOf(
  host: Host,
  code: Code,
  request: Json,
  maxTime: number | undefined = CASE_TIME,
  granted: Partial<Program> = {},
): Promise<Answer> {
  const test = { pinnedTime: Date.parse(PINNED_TIME), maxTime };
  return runCase(host, code, request, granted, { test });
}

/** All that can be learnt without running a tool: that it would refuse the request. */
export async function refusalOf(
  name: string,
  schema: JsonSchema,
  request: Json,
  signal?: AbortSignal,
): Promise<Extract<Answer, { error: unknown }> | undefined> {
  const answer = answerIn(await attempt(() => encodeRequest(name, schema, request, { signal })));
  return "error" in answer ? answer : undefined;
}

async function runCase(
  host: Host,
  code: Code,
  request: Json,
  granted: Partial<Program>,
  setting: RunSetting,
): Promise<Answer> {
  const work = async (run: Run): Promise<Json> => {
    const text = await encodeRequest(code.name, code.manifest.requestSchema, request, run.asker);
    return execute(run, { ...draftProgram(code), ...granted }, text);
  };
  return answerIn(await Run.frame(host, work, setting));
}

function answerIn(result: Result<Json>): Answer {
  if (result.ok) return { value: result.value };
  const { code, message } = result.error;
  if (NOT_ANSWERS.includes(code)) throw Failure.from(result.error);
  return { error: { code, message } };
}
