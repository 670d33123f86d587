import {
  attempt,
  Failure,
  type Options,
  own,
  type Proposal,
  type Result,
  type ToolkilnError,
  throwIfAborted,
} from "#core";
import { readEntries } from "../catalog/list.js";
import { withNewDraft } from "../drafts/lifetime.js";
import { type Host, withHost } from "../host/host.js";
import { passGate } from "../save/gate.js";
import { rebuildAll, stateOf, type Waiting } from "./rebuild-all.js";

/** What became of one tool. `current` is one that needed nothing. */
export interface Approval {
  name: string;
  status: "approved" | "current" | "left_out" | "paused" | "failed";
  version?: number;
  digest?: string;
  error?: ToolkilnError;
}

export interface ApproveToolsOptions extends Options {
  /** Gives the names that are accepted. Without it, the handlers decide on each save. */
  review?(proposals: Proposal[], failed: Approval[]): Promise<string[]>;
}

/** `approveTool` for several tools, callees first. One that fails does not stop the others. */
export function approveTools(
  which: string[] | "all",
  { review, ...options }: ApproveToolsOptions,
): Promise<Result<Approval[]>> {
  return withHost({ ...options, trust: false }, async (host) => {
    const names = which === "all" ? (await readEntries(host)).map(({ name }) => name) : which;
    const rebuilt = [...(await rebuildAll(host, names, { skipApproved: which === "all" }))];
    const waiting = rebuilt.flatMap(([, result]) => (result.ok && result.value) || []);
    const failed = rebuilt.flatMap(([name, result]) =>
      result.ok ? [] : failure(name, result.error),
    );
    const proposals = waiting.map(({ submission }) => submission.proposal);
    const accepted = proposals.length > 0 ? await review?.(proposals, failed) : undefined;

    const approvals: Approval[] = [];
    const unsaved: string[] = [];
    for (const [name, result] of rebuilt) {
      throwIfAborted(options.signal);
      if (!result.ok) approvals.push(failure(name, result.error));
      else if (!result.value) approvals.push({ name, status: "current" });
      else {
        const approval: Approval =
          accepted && !accepted.includes(name)
            ? { name, status: "left_out" }
            : await approve(host, result.value, unsaved, accepted !== undefined);
        if (/left_out|failed/.test(approval.status) && isNewVersion(result.value))
          unsaved.push(name);
        approvals.push(approval);
      }
    }
    return approvals;
  });
}

/** `unsaved` are the tools whose new versions were counted on, and will not be there. */
async function approve(
  host: Host,
  { brief, submission, state }: Waiting,
  unsaved: string[],
  isAccepted: boolean,
): Promise<Approval> {
  const { name, digest, manifest } = submission.candidate;
  const saved = await attempt(async () => {
    const missing = unsaved.filter((callee) => own(manifest.reach, callee));
    if (missing.length > 0) {
      const reason = `it was built against ${missing.join(", ")}, whose change was not approved`;
      const message = `${name} is not approved, as ${reason}. Approve them together.`;
      throw new Failure("rejected", message, { effect: "std::toolbox::save", reason });
    }
    if ((await stateOf(await host.store.tools.scan(name))) !== state) {
      const message = `${name} changed after it was checked, so it is not approved. Look at it again.`;
      throw new Failure("exists", message, { name });
    }
    const accepted = isAccepted ? digest : undefined;
    return withNewDraft(host, brief, (draft) => passGate(draft, submission, accepted));
  });
  if (!saved.ok) return failure(name, saved.error);
  return { name, status: "approved", version: saved.value.meta.version, digest };
}

function isNewVersion({ submission: { saved, candidate } }: Waiting): boolean {
  return Boolean(saved?.broken) || saved?.meta.digest !== candidate.digest;
}

function failure(name: string, error: ToolkilnError): Approval {
  return { name, status: error.code === "paused" ? "paused" : "failed", error };
}
