import { excerpt, type RunRecord, unwrap } from "#core";
import { hasModel } from "#model";
import { type Draft, waitingRuns } from "#toolbox";
import { ok, type Routes } from "../route.js";
import type { Job, Waiting } from "../wire.js";

export const inboxRoutes = {
  "GET /session": [
    "viewer",
    ({ visitor, withHost }) =>
      withHost(async ({ options }) => ({ ...visitor, hasModel: hasModel(options) })),
  ],

  "GET /inbox": [
    "viewer",
    async ({ toolbox, jobs, visitor, options, withHost }) => {
      const isReviewer = visitor.role === "reviewer";
      const drafts = unwrap(await toolbox.listDrafts(options));
      // Drafts can be decided on even where the records cannot be read.
      const runs = await withHost(async (host) => {
        const found = await waitingRuns(host.options);
        if (!found.ok) host.note(`No run is listed. ${found.error.message}`);
        return found.ok ? found.value : [];
      });
      const waiting = [
        ...drafts.map(waitingDraft),
        ...unwrap(runs).map((run) => waitingRun(run, isReviewer)),
        ...(isReviewer ? jobs.all().filter(isOpenDesign).map(waitingJob) : []),
      ];
      return ok(waiting.sort((a, b) => a.since.localeCompare(b.since)));
    },
  ],
} satisfies Partial<Routes>;

function waitingDraft({
  id,
  name,
  purpose,
  createdAt: since,
  interrupt,
  feedback,
}: Draft): Waiting {
  if (interrupt.effect === "std::question")
    return { kind: "question", id, name, since, text: interrupt.data.question };
  return { kind: feedback.length > 0 ? "author" : "review", id, name, since, text: purpose };
}

function waitingRun(run: RunRecord, inFull: boolean): Waiting {
  const { id, name, startedAt: since, pause, request } = run;
  const why = pause ? pause.interrupt.message : "It was cut off, and can go on";
  const text = inFull ? `${why}. The request: ${excerpt(request)}` : "It waits for a reviewer.";
  return { kind: "run", id, name, since, text };
}

/** One that fails stays until it is dismissed, as whoever began it may have left. */
function isOpenDesign({ kind, end }: Job): boolean {
  return kind === "design" && (!end || (!end.ok && end.error.code !== "paused"));
}

function waitingJob({ id, name, startedAt: since, progress, end }: Job): Waiting {
  const doing = progress.findLast(({ type }) => type === "step")?.text ?? "Starting";
  return { kind: "job", id, name, since, text: end && !end.ok ? end.error.message : `${doing}…` };
}
