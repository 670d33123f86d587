import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import {
  attempt,
  type Decision,
  Failure,
  type Options,
  own,
  type Proposal,
  type Result,
} from "#core";
import { makeFolder, readJson } from "#store";
import { type Brief, briefFrom, findSaved } from "../build/brief.js";
import { parseExamples } from "../cases/examples.js";
import { withWorkpiece } from "../drafts/lifetime.js";
import { Host } from "../host/host.js";
import { examine, passGate } from "../save/gate.js";
import type { Submission } from "../save/proposal.js";
import { installPackages } from "./npm.js";
import { findPack, type Pack, type PackTool } from "./packs.js";

/** What became of each tool of a pack. `kept` is a tool of that name that the user has changed or made. */
export type PackOutcome = Record<string, "added" | "updated" | "current" | "kept">;

export interface AddPackOptions extends Options {
  /** Decides on all of a pack's tools at once. The save gate's handlers can still reject each. */
  review(pack: Pack, proposals: Proposal[]): Promise<Decision>;
}

/** The digest with which each of a pack's tools was last installed. */
type Installed = Record<string, string>;

interface Pending {
  brief: Brief;
  submission: Submission;
}

/** Installs a starter pack through the save gate, and never over a tool that the user has changed. */
export function addPack(name: string, options: AddPackOptions): Promise<Result<PackOutcome>> {
  return attempt(async () => {
    const host = new Host(options);
    const pack = await findPack(name);
    const recordPath = join(host.root, ".packs", `${name}.json`);
    const installed = existsSync(recordPath) ? ((await readJson(recordPath)) as Installed) : {};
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
      await withWorkpiece(host, brief, (piece) => passGate(piece, submission, digest));
      installed[brief.name] = digest;
      await makeFolder(dirname(recordPath));
      await writeFile(recordPath, `${JSON.stringify(installed, null, 2)}\n`);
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
  const submission = await withWorkpiece(host, brief, (piece) =>
    examine(piece, tool.source, parseExamples(tool.examples)),
  );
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
