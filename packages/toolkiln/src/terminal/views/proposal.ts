import { formatDollars, type Proposal, plural, type Review, type VersionChanges } from "#core";
import { describeChangedCase, describeDispute } from "#toolbox";
import { limitsView, powersView } from "./facts.js";
import { hanging, labelled } from "./layout.js";
import { diffView, sourceView } from "./source.js";
import { sampleView, testsView } from "./tests.js";
import { oneLine, type Paint, visible, when } from "./text.js";

/**
 * The review and save screen. The evidence stands where the reader is: on a terminal at the end, by
 * the question, and on a page or in a prompt at the start. Without `runIds`, changed runs are only
 * counted: a menu can show them, and the screen may pass through an agent's client.
 */
export function proposalView(
  paint: Paint,
  proposal: Proposal & Partial<Review>,
  { runIds = false } = {},
): string[] {
  const { source, previous, tests } = proposal;
  const shared = sharedView(paint, proposal.shared);
  const code = [
    ...shared,
    ...(shared.length > 0 ? [paint.bold("impl.ts")] : []),
    ...(showsDiff(proposal)
      ? diffView(paint, previous, source, tests.untested)
      : sourceView(paint, source, tests.untested)),
  ];
  const evidence = [heading(paint, proposal), "", ...evidenceView(paint, proposal, runIds)];
  const scrolls = Number.isFinite(paint.columns);
  return scrolls ? [...code, "", ...evidence] : [...evidence, "", ...code];
}

/** For a prompt that links to the whole review: no source, and only the counts of cases. */
export function outlineView(paint: Paint, proposal: Proposal & Partial<Review>): string[] {
  const { purpose, changes, tests } = proposal;
  return [
    heading(paint, { ...proposal, previous: "" }),
    "",
    ...labelled(paint, "Purpose", [visible(purpose)]),
    ...powersView(paint, proposal, changes?.addedPermissions),
    ...labelled(paint, "Tests", testsView(paint, { ...tests, cases: [], untested: [] })),
  ];
}

function evidenceView(
  paint: Paint,
  proposal: Proposal & Partial<Review>,
  runIds: boolean,
): string[] {
  const { assumptions = [], sampleRuns = [], changes, cost } = proposal;
  return [
    ...warnings(paint, "Assumptions", assumptions),
    ...labelled(paint, "Purpose", [visible(proposal.purpose)]),
    ...labelled(paint, "Request", proposedType(paint, proposal)),
    ...powersView(paint, proposal, changes?.addedPermissions),
    ...limitsView(paint, proposal.limits),
    ...labelled(paint, "Tests", testsView(paint, proposal.tests, ", marked ! in the source")),
    ...labelled(
      paint,
      "Samples",
      sampleRuns.flatMap((run) => sampleView(paint, run)),
    ),
    ...(changes ? changesView(paint, changes, runIds) : []),
    ...findingsView(paint, proposal),
    ...labelled(paint, "Cost so far", cost === undefined ? [] : [formatDollars(cost)]),
  ];
}

function proposedType(paint: Paint, { request, requestProposed }: Partial<Review>): string[] {
  if (!request || !requestProposed) return [];
  return [...visible(request).split("\n"), paint.dim("(proposed by the author)")];
}

/** Each shared module: whole if it is new, a diff if it has changed, and otherwise only its name. */
export function sharedView(paint: Paint, modules: Proposal["shared"] = []): string[] {
  return modules.flatMap(({ file, source, previous }) => {
    const heading = (remark: string): string =>
      `${paint.bold(oneLine(file))} ${paint.dim(`(${remark})`)}`;
    if (previous === source) return [heading("shared, as last approved"), ""];
    return previous
      ? [heading("shared, changes shown"), ...diffView(paint, previous, source), ""]
      : [heading("shared"), ...sourceView(paint, source), ""];
  });
}

/** A proposal with no diff in it. */
export function whole(proposal: Proposal): Proposal {
  const shared = proposal.shared?.map((module) => ({ ...module, previous: "" }));
  return { ...proposal, previous: "", shared };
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

export function changesView(
  paint: Paint,
  { breaking, changedCases, changedRuns = [], differences = [], approvedAt }: VersionChanges,
  runIds = true,
): string[] {
  const results = changedCases.map(describeChangedCase);
  const fate = "Saving rewrites each such case to its new result, and drops one that has none.";
  const runs = `${plural(changedRuns.length, "recorded run")} would go differently${runIds ? `: ${changedRuns.join(", ")}` : "."}`;
  const before = approvedAt && `This version was approved here before, on ${when(approvedAt)}.`;
  return [
    ...warnings(paint, "Also changed", differences),
    ...labelled(paint, "History", before ? [before] : []),
    ...warnings(paint, "Breaks", breaking),
    ...warnings(paint, "New results", results),
    ...labelled(paint, "", results.length > 0 ? [fate] : []),
    ...warnings(paint, "Changed runs", changedRuns.length > 0 ? [runs] : []),
  ];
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
  // An indented line is a sentence of its own, and keeps its row.
  const item = (text: string): string[] =>
    text
      .trim()
      .split(/\n {2}\s*/)
      .flatMap((line, index) => {
        const coloured = paint.yellow(oneLine(line));
        return texts.length > 1 ? hanging(paint, index === 0 ? "•" : " ", coloured) : [coloured];
      });
  return labelled(paint, label, texts.flatMap(item));
}
