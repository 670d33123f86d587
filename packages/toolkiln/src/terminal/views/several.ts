import { type Proposal, plural } from "#core";
import { limitsView, powersView } from "./facts.js";
import { labelled, wrapped } from "./layout.js";
import { changesView, sharedView, showsDiff } from "./proposal.js";
import { diffView } from "./source.js";
import { testsView } from "./tests.js";
import { oneLine, type Paint, visible } from "./text.js";

/** Several tools at once: each one's diff and facts, and then a line for each, by the question. */
export function severalView(paint: Paint, proposals: Proposal[], failed: string[]): string[] {
  const rows = [
    ...proposals.map((proposal) => [proposal.name, summaryOf(paint, proposal)]),
    ...failed.map((name) => [
      oneLine(name),
      paint.red("cannot be approved; why is told at the end"),
    ]),
  ];
  const width = Math.max(...rows.map(([name = ""]) => name.length)) + 2;
  // Many tools have the same change to the same module, and it is shown once.
  const modules = proposals.flatMap(({ shared = [] }) => shared);
  const changed = modules.filter(({ source, previous }) => source !== previous);
  return [
    ...sharedView(paint, [...new Map(changed.map((one) => [JSON.stringify(one), one])).values()]),
    ...proposals.flatMap((proposal) => [...toolView(paint, proposal), ""]),
    ...rows.flatMap(([name = "", summary = ""]) =>
      wrapped(paint, summary, width, { trim: true }).map(
        (line, index) => (index === 0 ? name : "").padEnd(width) + line,
      ),
    ),
  ];
}

function toolView(paint: Paint, proposal: Proposal): string[] {
  const { name, previous, source, tests, changes } = proposal;
  const unseen = `new here; ${plural(source.trimEnd().split("\n").length, "line")} of source, not shown`;
  const remark = showsDiff(proposal) ? "changes shown" : previous ? "the same source" : unseen;
  return [
    `${paint.bold(paint.cyan(name))} ${paint.dim(`(${remark})`)}`,
    ...(showsDiff(proposal) ? diffView(paint, previous, source, tests.untested) : []),
    ...labelled(paint, "Purpose", [visible(proposal.purpose)]),
    ...powersView(paint, proposal, changes?.addedPermissions),
    ...limitsView(paint, proposal.limits),
    ...labelled(paint, "Tests", testsView(paint, { ...tests, cases: [] })),
    ...(changes ? changesView(paint, changes) : []),
  ];
}

function summaryOf(paint: Paint, { previous, effects, changes }: Proposal): string {
  const added = Object.keys(changes?.addedPermissions ?? {});
  return [
    changes?.approvedAt ? "approved here before" : previous ? "changed" : "new here",
    effects.length === 0 && "no effects",
    added.length > 0 && paint.yellow(`new permissions: ${added.join(", ")}`),
  ]
    .filter(Boolean)
    .join("; ");
}
