import { createEffects, type Grant } from "#capabilities";
import { Budget, type Json, type Limits, type Permissions, type Reach, unwrap } from "#core";
import { runBundle } from "#sandbox";
import { withWriteLock } from "#store";
import { expandPath } from "#system";
import { admitCall, callTool } from "./nested.js";
import { limitsOf, type Run } from "./run.js";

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
}

/** The one way into the sandbox. `request` is JSON text that has been validated. */
export async function execute(
  run: Run,
  program: Program,
  request: string,
  onStart?: () => void,
): Promise<Json> {
  const { host, caller, signal, pinnedTime } = run;
  const { name } = program;
  const limits = limitsOf(run, program.limits);
  const budget = new Budget(name, limits.maxCost, caller?.budget);
  const effects = createEffects(grantFor(run, program, budget));

  const { result, logs } = await runBundle({
    name,
    bundle: { key: program.digest, code: program.bundle },
    request,
    limits,
    effects: effects.perform,
    signal,
    maxWorkers: host.options.maxWorkers,
    caller: caller?.call,
    pinnedTime,
    onLog: (text) => host.emit({ type: "log", name, text }),
    onStart,
  });
  await effects.close();
  run.logs = logs;
  run.cost = budget.spent;
  return unwrap(result);
}

function grantFor(run: Run, program: Program, budget: Budget): Grant {
  const { host } = run;
  const { workspace, protect = [], secrets, env } = host.options;
  const callers = run.caller?.chain ?? [];
  const chain = [...callers, { name: program.name, reach: program.reach }];
  return {
    tool: program.name,
    digest: program.digest,
    callers: callers.map(({ name }) => name),
    permissions: program.permissions,
    allow: host.ceilings,
    draft: program.draft ?? false,
    workspace: { path: expandPath(workspace ?? "."), defaulted: workspace === undefined },
    protect: [host.root, host.home, ...protect.map((path) => expandPath(path))],
    withWriteLock: (step) => withWriteLock(host.home, step),
    secrets,
    env,
    budget,
    ask: (interrupt, signal) => host.ask(interrupt, { signal }),
    model: async () => (await import("#model")).resolveModel(host.options),
    embedModel: async () => (await import("#model")).resolveEmbedModel(host.options),
    callee: (name) => admitCall(host, chain, name),
    call: (name, request, call) => callTool(run, { chain, budget, call }, name, request),
  };
}
