import {
  approve,
  attempt,
  badArgument,
  excerpt,
  Failure,
  type Handler,
  type Proposal,
  pass,
  type Result,
  reject,
  unwrap,
} from "#core";
import {
  baselineOf,
  type Draft,
  describeAnswer,
  findSaved,
  replayOn,
  standingOf,
  tryProposal,
} from "#toolbox";
import { bound } from "#toolkiln";
import { type Call, ok, type Routes } from "../route.js";
import { caseView, effectView, reviewView } from "../views/review.js";
import { summarised } from "./tools.js";

type DraftCall = Pick<Call, "toolbox" | "subject" | "options">;

const DECIDED: Record<string, string> = {
  save: "saved",
  approve: "approved",
  reject: "rejected",
  rollback: "rolled back",
  answer: "answered",
  remove: "removed",
};

export const draftRoutes = {
  "GET /drafts/{id}": [
    "viewer",
    async (call) => {
      const draft = await draftOf(call);
      const { id, name, purpose, createdAt, feedback, interrupt } = draft;
      const asked =
        interrupt.effect === "std::question"
          ? { question: interrupt.data.question }
          : { review: reviewView(await besideApproved(call, proposalOf(draft))) };
      const standing = unwrap(await call.withHost((host) => standingOf(host, id)));
      return ok({ id, name, purpose, createdAt, feedback, ...asked, ...standing });
    },
  ],

  "GET /drafts/{id}/changed-runs": [
    "reviewer",
    async (call) => {
      const { changes, source } = proposalOf(await draftOf(call));
      return call.withHost(async ({ options }) => {
        const runs = [];
        for (const id of changes?.changedRuns ?? []) {
          const { was, now, notes } = unwrap(await replayOn(source, id, options));
          const { request = null, result, error } = was;
          const before = error ? `${error.code}: ${error.message}` : excerpt(result, 300);
          runs.push({ id, request, was: before, now: [describeAnswer(now), ...notes].join(" ") });
        }
        return runs;
      });
    },
  ],

  "POST /drafts/{id}/accept": [
    "reviewer",
    async (call) => {
      const { toolbox, subject, body, options } = call;
      if (proposalOf(await draftOf(call)).digest !== body.digest)
        throw badArgument("digest", "That is not this draft's digest, so nothing was saved.");
      return summarised(await unlessBeaten(call, toolbox.resumeDraft(subject, approve(), options)));
    },
  ],

  "POST /drafts/{id}/reject": [
    "reviewer",
    async (call) => {
      const { toolbox, subject, body, options } = call;
      const decision = reject(body.reason?.trim() || undefined);
      const end = await unlessBeaten(call, toolbox.resumeDraft(subject, decision, options));
      // With an id, the draft could not be deleted.
      return end.ok || (end.error.code === "rejected" && !end.error.details.id) ? ok(null) : end;
    },
  ],

  "POST /drafts/{id}/reply": [
    "reviewer",
    async (call) => {
      const { toolbox, jobs, visitor, subject, body } = call;
      const { name, interrupt } = await draftOf(call);
      const { answer, ...changes } = body;
      const isQuestion = interrupt.effect === "std::question";
      if (
        isQuestion ? answer === undefined : !changes.feedback?.trim() && !changes.examples?.length
      )
        throw badArgument("body", `Give ${isQuestion ? "an answer" : "feedback or examples"}.`);
      const decision = approve(isQuestion ? answer?.trim() || undefined : changes);
      const job = jobs.start({ kind: "design", name, ...visitor }, async ({ options }) => {
        const resumed = toolbox.resumeDraft(subject, decision, options);
        return summarised(await unlessBeaten(call, resumed));
      });
      return ok(job);
    },
  ],

  "POST /drafts/{id}/try": [
    "reviewer",
    async (call) => {
      const { toolbox, jobs, visitor, body } = call;
      const proposal = proposalOf(await draftOf(call));
      const subject = { kind: "trial", name: proposal.name, ...visitor } as const;
      const started = jobs.start(subject, ({ job, options, ask }) => {
        const person: Handler = (interrupt, signal) =>
          interrupt.fallback === "proceed" || interrupt.effect === "std::guard"
            ? pass()
            : ask({ effect: effectView(interrupt) }, signal);
        return bound(toolbox).call(async (merged) => {
          // Last, so that nobody is asked about what the toolbox's own handlers have decided.
          const onInterrupt = [merged.onInterrupt ?? [], person].flat();
          const { outcome, asCase } = await tryProposal(proposal, body, { ...merged, onInterrupt });
          if (asCase) job.kept = await attempt(async () => caseView(await asCase()));
          return outcome;
        }, options);
      });
      return ok(started);
    },
  ],
} satisfies Partial<Routes>;

async function draftOf(call: DraftCall): Promise<Draft> {
  return unwrap(await unlessBeaten(call, call.toolbox.getDraft(call.subject, call.options)));
}

function proposalOf({ interrupt }: Draft): Proposal {
  if (interrupt.effect === "std::toolbox::review" || interrupt.effect === "std::toolbox::save")
    return interrupt.data;
  throw badArgument("id", "This draft waits for an answer, and has no code yet.");
}

/**
 * After a reply, `previous` is the draft before this one, which whoever opens the page may never
 * have seen. A new version is shown against the approved one, so that its diff hides no change.
 */
async function besideApproved(
  { withHost }: Pick<Call, "withHost">,
  proposal: Proposal,
): Promise<Proposal> {
  if (!proposal.changes) return proposal;
  const baseline = await withHost(async (host) => {
    const saved = await findSaved(host, proposal.name);
    return saved && baselineOf(host, saved);
  });
  return { ...proposal, previous: unwrap(baseline)?.files["impl.ts"] ?? "" };
}

/** Of two reviewers one wins. The other is told what became of the tool. */
async function unlessBeaten<T>(call: DraftCall, work: Promise<Result<T>>): Promise<Result<T>> {
  const result = await work;
  const { toolbox, subject } = call;
  if (result.ok || result.error.code !== "not_found" || result.error.details.name !== subject)
    return result;
  const audit = await toolbox.listAudit({ name: subject.replace(/-[^-]*$/, ""), limit: 1 });
  const [last] = audit.ok ? audit.value : [];
  const done = last && DECIDED[last.action];
  const news = done ? ` ${last.name} was last ${done} by ${last.by ?? "a program"}.` : "";
  const message = `This draft is no longer waiting: someone has decided on it, or is doing so.${news}`;
  throw new Failure("not_found", message, { name: subject });
}
