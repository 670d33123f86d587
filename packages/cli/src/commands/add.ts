import { approve, type Decision, type Proposal, reject } from "#core";
import { addPack, listPacks, type Pack, type PackOutcome } from "#toolbox";
import { bound, loadScreens, oneLine, type Paint, paintFor, type Screens } from "#toolkiln";
import type { CommandSpec } from "../command.js";
import { BY, GUARD_FLAGS, YES } from "../flags/flags.js";
import type { Invocation } from "../invocation.js";
import { done, type Report, report, table } from "../output/report.js";

const WORDS: Record<PackOutcome[string], string> = {
  added: "added",
  updated: "updated",
  current: "already there:",
  kept: "kept your own",
};

export const add: CommandSpec = {
  usage: "add [packs...]",
  summary: "install starter packs of tools, or list them",
  flags: [YES, BY, ...GUARD_FLAGS],
  examples: ["toolkiln add", "toolkiln add files git"],

  async run(invocation: Invocation, names: string[]) {
    if (names.length === 0) return packsReport();
    const { toolbox, progress } = invocation;
    const added: Record<string, PackOutcome> = {};
    const lines: string[] = [];
    for (const name of names) {
      const review = (pack: Pack, proposals: Proposal[]): Promise<Decision> =>
        reviewPack(invocation, pack, proposals);
      const result = await bound(toolbox).call((options) => addPack(name, { ...options, review }));
      progress.finish();
      if (!result.ok) return { result, lines };
      added[name] = result.value;
      lines.push(done(`${name}: ${describeOutcome(result.value)}`));
    }
    return { result: { ok: true, value: added }, lines };
  },
};

async function packsReport(): Promise<Report> {
  const packs = (await listPacks()).map((pack) => ({
    ...pack,
    tools: pack.tools.map(({ name }) => name),
  }));
  const rows = packs.flatMap(({ name, description, tools }) => [
    [name, description],
    ["", tools.join(", ")],
  ]);
  return report({ ok: true, value: packs }, () => table(["PACK", "TOOLS"], rows));
}

/** The one approval screen of a pack. */
async function reviewPack(
  { flags, progress }: Invocation,
  pack: Pack,
  proposals: Proposal[],
): Promise<Decision> {
  if (flags.yes) return approve();
  const screens = await loadScreens();
  const paint = paintFor(process.stderr);
  progress.finish();
  if (!flags.json || screens.hasTerminal())
    screens.show(["", ...packView(screens, paint, pack, proposals)]);
  if (!screens.hasTerminal())
    return reject("there is no terminal to ask at, so add --yes to accept it");

  for (;;) {
    const choice = await screens.choose(
      `Add the pack ${pack.name}?`,
      { accept: "Accept", read: "Read a tool's source", reject: "Reject" },
      "read",
    );
    if (choice !== "read") return choice === "accept" ? approve() : reject();
    const names = proposals.map(({ name }) => name);
    const picked = await screens.choose(
      "Which tool?",
      Object.fromEntries(names.map((name) => [name, name])),
      names[0] ?? "",
    );
    const proposal = proposals.find(({ name }) => name === picked);
    if (proposal) screens.show(["", ...screens.proposalView(paint, proposal), ""]);
  }
}

function packView(
  { powersView }: Screens,
  paint: Paint,
  pack: Pack,
  proposals: Proposal[],
): string[] {
  const toolView = (proposal: Proposal): string[] => [
    `${paint.cyan(proposal.name)}: ${oneLine(proposal.purpose)}`,
    ...powersView(paint, proposal, proposal.changes?.addedPermissions).map((line) => `  ${line}`),
    "",
  ];
  return [`${paint.bold(pack.name)}: ${pack.description}`, "", ...proposals.flatMap(toolView)];
}

function describeOutcome(outcome: PackOutcome): string {
  const parts = Object.entries(WORDS).flatMap(([status, words]) => {
    const names = Object.keys(outcome).filter((name) => outcome[name] === status);
    return names.length > 0 ? [`${words} ${names.join(", ")}`] : [];
  });
  return parts.join("; ");
}
