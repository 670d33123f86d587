import { type Decision, Failure, type Options, own, type Proposal, type Result } from "#core";
import { type Brief, briefFrom, findSaved } from "../build/brief.js";
import { parseExamples } from "../cases/examples.js";
import { withNewDraft } from "../drafts/lifetime.js";
import type { Submission } from "../drafts/staged-files.js";
import { type Host, withHost } from "../host/host.js";
import { examine, passGate } from "../save/gate.js";
import { installPackages } from "./npm.js";
import { findPack, type Pack, type PackTool } from "./packs.js";

/** What became of each tool of a pack. `kept` is a tool of that name that the user has changed or made. */
export type PackOutcome = Record<string, "added" | "updated" | "current" | "kept">;

export interface AddPackOptions extends Options {
  /** Decides on all of a pack's tools at once. The save gate's handlers can still reject each. */
  review(pack: Pack, proposals: Proposal[]): Promise<Decision>;
}

interface Pending {
  brief: Brief;
  submission: Submission;
}

/** Installs a starter pack through the save gate, and never over a tool that the user has changed. */
export function addPack(name: string, options: AddPackOptions): Promise<Result<PackOutcome>> {
  return withHost(options, async (host) => {
    const pack = await findPack(name);
    const installed = { ...(await host.store.installed(name)) };
    await installPackages(host, pack.packages);

    const outcome: PackOutcome = {};
    const waiting: Pending[] = [];
    for (const tool of pack.tools) {
      const { status, pending } = await prepare(host, tool, own(installed, tool.name));
      outcome[tool.name] = status;
      if (pending) waiting.push(pending);
    }
    if (waiting.length === 0) return outcome;

    const decision = await options.review(
      pack,
      waiting.map(({ submission }) => submission.proposal),
    );
    if (decision.type !== "approve") throw declined(name, decision);
    for (const { brief, submission } of waiting) {
      const { digest } = submission.candidate;
      await withNewDraft(host, brief, (draft) => passGate(draft, submission, digest));
      installed[brief.name] = digest;
      await host.store.setInstalled(name, installed);
    }
    return outcome;
  });
}

async function prepare(
  host: Host,
  tool: PackTool,
  lastInstalled: string | undefined,
): Promise<{ status: PackOutcome[string]; pending?: Pending }> {
  const saved = await findSaved(host, tool.name);
  if (saved?.broken) return { status: "kept" };
  const brief = await briefFrom(host, { ...tool, replace: true });
  const cases = await parseExamples(tool.examples);
  const submission = await withNewDraft(host, brief, (draft) => examine(draft, tool.source, cases));
  const { digest } = submission.candidate;
  if (saved && ![digest, lastInstalled].includes(saved.meta.digest)) return { status: "kept" };
  if (saved?.meta.digest === digest && (await host.approves(tool.name, digest)))
    return { status: "current" };
  return { status: saved ? "updated" : "added", pending: { brief, submission } };
}

function declined(pack: string, decision: Decision): Failure {
  const reason = decision.type === "reject" ? decision.reason : undefined;
  const message = `The pack ${pack} was not added${reason ? `: ${reason}` : ""}.`;
  return new Failure("rejected", message, { effect: "std::toolbox::save", reason });
}
