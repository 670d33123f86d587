import { approve, type Decision, type Interrupt, invalidArgument, reject, unwrap } from "#core";
import type { Draft } from "#toolbox";
import { loadScreens, oneLine, visible } from "#toolkiln";
import type { CommandSpec } from "../command.js";
import { BRIDGE, type Flags, flag, GUARD_FLAGS, MODEL_FLAGS } from "../flags/flags.js";
import { readExamples } from "../flags/input.js";
import { followDrafts } from "../follow-drafts.js";
import type { Invocation } from "../invocation.js";
import { done, paint, type Report, report, savedReport, table, when } from "../output/report.js";
import { BUDGET } from "./design.js";
import { EXAMPLE_FLAGS, type ExampleFlags } from "./write.js";

interface ReviewFlags extends ExampleFlags {
  reject?: boolean;
  feedback?: string;
  answer?: string;
  budget?: number;
}

export const review: CommandSpec = {
  usage: "review [id]",
  summary: "list the waiting drafts, or decide on one",
  flags: [
    flag("-y, --yes", "accept the draft, and any that follows from this call"),
    flag("--reject", "reject it, which deletes it").conflicts([
      "yes",
      "feedback",
      "answer",
      "example",
      "examples",
    ]),
    flag("--feedback <text>", "ask for a change").conflicts("answer"),
    ...EXAMPLE_FLAGS,
    flag("--answer <text>", "answer the author's question"),
    BUDGET,
    BRIDGE,
    ...MODEL_FLAGS,
    ...GUARD_FLAGS,
  ],
  examples: ["toolkiln review", 'toolkiln review slugify-4f9c2a --feedback "Keep digits"'],

  async run(invocation: Invocation<ReviewFlags>, given?: string) {
    const { toolbox, flags } = invocation;
    const id = given ?? (await pickDraft(invocation));
    if (id === undefined) return report(await toolbox.listDrafts(), draftsView);

    const draft = unwrap(await toolbox.getDraft(id));
    const decision =
      (await decisionIn(flags, draft)) ?? (await invocation.askPerson(draft.interrupt));
    if (decision.type === "pass") return waitingReport(draft);

    invocation.yesCovers = (interrupt) => followsFrom(draft, interrupt);
    const outcome = await followDrafts(invocation, () =>
      toolbox.resumeDraft(id, decision, { budget: flags.budget }),
    );
    const wasRejected =
      decision.type === "reject" &&
      !outcome.ok &&
      outcome.error.code === "rejected" &&
      !outcome.error.details.id;
    return wasRejected
      ? report({ ok: true, value: null }, () => [done(`The draft of ${draft.name} is rejected.`)])
      : savedReport(outcome);
  },
};

/** --yes is for the draft as it was shown and for what a model makes of it, not for an edit since. */
function followsFrom({ interrupt: shown }: Draft, { effect, data }: Interrupt): boolean {
  if (effect !== "std::toolbox::review") return effect !== "std::toolbox::save";
  return (
    !data.resumed ||
    (shown.effect === effect &&
      shown.data.source === data.source &&
      shown.data.digest === data.digest)
  );
}

/** A decision by flag needs an id: it is the id that ties the decision to what was shown. */
async function pickDraft({ toolbox, flags }: Invocation<ReviewFlags>): Promise<string | undefined> {
  if (
    flags.yes ||
    flags.reject ||
    flags.feedback ||
    flags.answer ||
    flags.example ||
    flags.examples
  ) {
    throw invalidArgument("id", "that of a draft, which `toolkiln review` lists", undefined);
  }
  const { choose, hasTerminal } = await loadScreens();
  const drafts = flags.json || !hasTerminal() ? [] : unwrap(await toolbox.listDrafts());
  const [first] = drafts;
  if (!first || drafts.length === 1) return first?.id;
  const choices = drafts.map((draft) => [
    draft.id,
    `${draft.name}: ${waitsFor(draft)}, since ${when(draft.createdAt)}`,
  ]);
  return choose<string>("Which draft?", Object.fromEntries(choices), first.id);
}

async function decisionIn(
  flags: Flags & ReviewFlags,
  { id, interrupt }: Draft,
): Promise<Decision | undefined> {
  const { feedback, answer } = flags;
  const examples = await readExamples(flags);
  const requireKind = (effect: Interrupt["effect"], wanted: string): void => {
    if (interrupt.effect !== effect) throw invalidArgument("id", `that of ${wanted}`, id);
  };
  if (flags.reject) return reject();
  if (answer !== undefined) {
    requireKind("std::question", "a draft with a question, for --answer");
    return approve(answer);
  }
  if (feedback !== undefined || examples.length > 0) {
    requireKind("std::toolbox::review", "a draft whose author can take feedback or examples");
    return approve({ feedback, examples });
  }
  return flags.yes ? approve() : undefined;
}

async function waitingReport(draft: Draft): Promise<Report> {
  const { hasTerminal } = await loadScreens();
  const flags = draft.interrupt.effect === "std::question" ? "--answer TEXT" : "--yes or --reject";
  const next = hasTerminal()
    ? `It is still waiting: toolkiln review ${draft.id}`
    : `To decide, add ${flags}.`;
  return {
    result: { ok: true, value: draft },
    lines: [...(hasTerminal() ? [] : [...(await draftView(draft)), ""]), oneLine(next)],
  };
}

async function draftView({ interrupt, feedback }: Draft): Promise<string[]> {
  const { labelled, proposalView } = await loadScreens();
  const hasCode =
    interrupt.effect === "std::toolbox::review" || interrupt.effect === "std::toolbox::save";
  return [
    ...(hasCode ? proposalView(paint, interrupt.data) : [visible(interrupt.message)]),
    ...labelled(paint, "Feedback", feedback.map(visible)),
  ];
}

function draftsView(drafts: Draft[]): string[] {
  if (drafts.length === 0) return ["No draft is waiting."];
  return table(
    ["ID", "WAITS FOR", "SINCE", "PURPOSE"],
    drafts.map((draft) => [draft.id, waitsFor(draft), when(draft.createdAt), draft.purpose]),
  );
}

function waitsFor({ interrupt, feedback }: Draft): string {
  if (feedback.length > 0) return "its author";
  return interrupt.effect === "std::question" ? "an answer" : "review";
}
