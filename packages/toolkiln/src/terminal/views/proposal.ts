import {
  type Dispute,
  excerpt,
  formatDollars,
  type Proposal,
  type Review,
  type VersionChanges,
} from "#core";
import { describeAnswer } from "#toolbox";
import { limitsView, powersView, testsView } from "./facts.js";
import { labelled } from "./layout.js";
import { diffView, sourceView } from "./source.js";
import { oneLine, type Paint, visible } from "./text.js";

/** The review and save screen. The facts come last, so that they stand next to the question. */
export function proposalView(paint: Paint, proposal: Proposal & Partial<Review>): string[] {
  const { source, previous, changes, cost } = proposal;
  return [
    heading(paint, proposal),
    "",
    ...(showsDiff(proposal) ? diffView(paint, previous, source) : sourceView(paint, source)),
    "",
    ...labelled(paint, "Purpose", [visible(proposal.purpose)]),
    ...powersView(paint, proposal, changes?.addedPermissions),
    ...limitsView(paint, proposal.limits),
    ...labelled(paint, "Tests", testsView(paint, proposal.tests)),
    ...(changes ? changesView(paint, changes) : []),
    ...findingsView(paint, proposal),
    ...labelled(paint, "Cost so far", cost === undefined ? [] : [formatDollars(cost)]),
  ];
}

export function showsDiff({ source, previous }: Proposal): boolean {
  return previous !== "" && previous !== source;
}

function heading(paint: Paint, proposal: Proposal & Partial<Review>): string {
  const { name, changes, resumed } = proposal;
  const remarks = [
    changes ? `saved as version ${changes.version}` : "a new tool",
    showsDiff(proposal) && "changes shown",
    resumed && "drafted earlier",
  ];
  return `${paint.bold(oneLine(name))} ${paint.dim(`(${remarks.filter(Boolean).join(", ")})`)}`;
}

function changesView(paint: Paint, { breaking, changedCases }: VersionChanges): string[] {
  const results = changedCases.map(
    ({ request, before, after }) =>
      `for ${excerpt(request)}: was ${excerpt(before)}, now ${describeAnswer(after)}`,
  );
  return [...warnings(paint, "Breaks", breaking), ...warnings(paint, "New results", results)];
}

function findingsView(
  paint: Paint,
  { notes = [], blocking = [], unresolved = [], disputes = [] }: Partial<Review>,
): string[] {
  return [
    ...labelled(
      paint,
      "Notes",
      notes.map((note) => oneLine(note)),
    ),
    ...warnings(paint, "Blocking", blocking),
    ...warnings(paint, "Unresolved", unresolved),
    ...warnings(paint, "In dispute", disputes.map(describeDispute)),
  ];
}

function warnings(paint: Paint, label: string, texts: string[]): string[] {
  return labelled(
    paint,
    label,
    texts.map((text) => paint.yellow(oneLine(text))),
  );
}

export function sideOf({ from }: Dispute): string {
  return from === "tester" ? "the tester" : "a second draft";
}

function describeDispute(dispute: Dispute): string {
  const { request, draft, other } = dispute;
  return `for ${excerpt(request, 300)}, the draft says ${describeAnswer(draft)} and ${sideOf(dispute)} says ${describeAnswer(other)}`;
}
