import { createEffects, type Grant } from "#capabilities";
import { Budget, type Json, type Limits, type Permissions, type Reach, unwrap } from "#core";
import { type Coverage, runBundle } from "#sandbox";
import { withWriteLock } from "#store";
import { expandPath } from "#system";
import type { Code } from "../build/candidate.js";
import { admitCall, callTool } from "./nested.js";
import { encodeRequest } from "./request.js";
import type { Run } from "./run.js";

/** Code that is ready to run, with what it may do. */
export interface Program {
  name: string;
  digest: string;
  bundle: string;
  limits: Limits;
  permissions: Permissions;
  /** What the tools that it calls were approved to do. An agent's own script has no such bound. */
  reach?: Reach;
  /** Not yet approved, so each effect needs a handler's approval. */
  draft?: boolean;
  /** Is told which lines the run reaches. */
  coverage?: Coverage;
}

/** The one way into the sandbox. `request` is JSON text that has been validated. */
export async function execute(
  run: Run,
  program: Program,
  request: string,
  onStart?: () => void,
): Promise<Json> {
  const { host, signal } = run;
  const { caller, test, world, layers = [] } = run.setting;
  const { name } = program;
  const limits = run.limitsFor(program.limits);
  const budget = new Budget(name, limits.maxCost, caller?.budget);
  const grant = grantFor(run, program, budget);
  const effects = world
    ? createEffects(world.seal(grant), [world.layer, ...layers])
    : createEffects(grant, layers);

  const { result } = await runBundle({
    name,
    bundle: { key: program.digest, code: program.bundle },
    request,
    limits,
    effects: effects.perform,
    signal,
    maxWorkers: host.options.maxWorkers,
    caller: caller?.call,
    pinnedTime: test?.pinnedTime,
    sealed: world && { seed: world.nextSeed(), timeZone: test?.timeZone },
    coverage: program.coverage,
    onLog: (text) => run.log(name, text),
    onStart,
  });
  await effects.close();
  run.cost = budget.spent;
  return unwrap(result);
}

function grantFor(run: Run, program: Program, budget: Budget): Grant {
  const { host } = run;
  const { workspace, protect = [], secrets, env, context } = host.options;
  const callers = run.setting.caller?.chain ?? [];
  const chain = [...callers, { name: program.name, reach: program.reach }];
  const onUnlocked = (cause: string): void =>
    host.note(
      `${program.name} wrote with no lock, so another process could have passed the same ifHash (${cause}).`,
    );
  return {
    tool: program.name,
    digest: program.digest,
    runId: run.id,
    callers: callers.map(({ name }) => name),
    permissions: program.permissions,
    allow: host.ceilings,
    draft: program.draft ?? false,
    workspace: { path: expandPath(workspace ?? "."), defaulted: workspace === undefined },
    protect: [host.dir, host.home, ...protect.map((path) => expandPath(path))],
    withWriteLock: (step, signal) => withWriteLock(host.home, step, { signal, onUnlocked }),
    secrets,
    env,
    context,
    budget,
    ask: (interrupt, signal) => host.ask(interrupt, signal),
    model: async () => (await import("#model")).resolveModel(host.options),
    embedModel: async () => (await import("#model")).resolveEmbedModel(host.options),
    callee: (name) => admitCall(run, chain, name),
    call: (name, request, call) => callTool({ run, chain, budget, call }, name, request),
  };
}

/** Code that nobody has approved. Unless it is sealed, each effect needs a handler's approval. */
export function draftProgram({ name, digest, manifest, files }: Code): Program {
  const { effects, reach } = manifest;
  const permissions = effects.length > 0 ? manifest.permissions : {};
  const bundle = files["bundle.js"];
  return { name, digest, bundle, limits: manifest, permissions, reach, draft: true };
}

export async function runCandidate(run: Run, candidate: Code, request: unknown): Promise<Json> {
  const text = await encodeRequest(candidate.name, candidate.manifest.requestSchema, request);
  return execute(run, draftProgram(candidate), text);
}
