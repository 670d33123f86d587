import type { JsonObject, RunRecord, RunStatus } from "#core";
import { type BuiltIn, objectOf } from "./built-in.js";
import { NOT_AGAIN, waitingFor } from "./durable.js";

const LAST_EFFECTS = 20;

const GOING_ON = `It has not ended, so ask again later. ${NOT_AGAIN}`;
const NEXT: Partial<Record<RunStatus, string>> = {
  queued: GOING_ON,
  running: GOING_ON,
  paused: `It is waiting for a person, and only they can decide. ${NOT_AGAIN}`,
  interrupted: `It was cut off. Ask the person to resume or cancel it. ${NOT_AGAIN}`,
};

export const getRun: BuiltIn = {
  name: "get_run",
  description:
    "Tells what has become of a call of yours that was waiting for a person, or that failed: " +
    "its status, and its result or else its error, effects and logs.",
  requestSchema: objectOf({ id: { type: "string", description: "The run's id." } }, ["id"]),
  cut: true,
  async read({ id }: { id: string }, catalog) {
    const run = await catalog.ownRun(id);
    const report = { id: run.id, name: run.name, status: run.status, ...detailsOf(run) };
    return JSON.parse(JSON.stringify(report)) as JsonObject;
  },
};

/** What may be long comes last, where a cut costs least. */
function detailsOf({ status, pause, result, error, effects, logs }: RunRecord): object {
  if (NEXT[status]) return { waitingFor: pause && waitingFor(pause.interrupt), next: NEXT[status] };
  if (status === "succeeded")
    return result === undefined ? { next: `Its result was not kept. ${NOT_AGAIN}` } : { result };
  return {
    next: error && !logs ? "Its error's message and its logs were not kept." : undefined,
    error: error && { code: error.code, message: error.message },
    effects: effects.slice(-LAST_EFFECTS).map(({ start, ms, ...effect }) => effect),
    logs,
  };
}
