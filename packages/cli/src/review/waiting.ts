import { excerpt, invalidArgument, type RunRecord, unwrap } from "#core";
import { type Draft, waitingRuns } from "#toolbox";
import { bound, loadScreens, oneLine, paintFor } from "#toolkiln";
import type { Invocation } from "../invocation.js";
import { type Report, table, when } from "../output/report.js";
import { FOR_DRAFTS, type ReviewFlags } from "./flags.js";

/** The room that a menu takes beside an entry, once that is picked. */
const MENU_MARGIN = 18;
const DECIDING = ["yes", "reject", "retry", "reply", ...FOR_DRAFTS];

/** The id of the draft or run that the person picks, or else the list of all that wait. */
export async function pickWaiting({
  toolbox,
  flags,
  progress,
}: Invocation<ReviewFlags>): Promise<string | Report> {
  // It is the id that ties a decision to what was shown.
  if (DECIDING.some((key) => key in flags))
    throw invalidArgument(
      "id",
      "that of a draft or a run, which `toolkiln review` lists",
      undefined,
    );

  const drafts = unwrap(await toolbox.listDrafts());
  const found = await bound(toolbox).call(waitingRuns);
  if (!found.ok)
    progress.show({ type: "note", message: `No run is listed. ${found.error.message}` });
  const runs = found.ok ? found.value : [];
  // `toolkiln review | grep …` wants the list, though a person is there.
  const picked = flags.json || !process.stdout.isTTY ? undefined : await pick(drafts, runs);
  // `value` is released as a list of drafts, so the runs stand beside it.
  const result = { ok: true, value: drafts, ...(runs.length > 0 && { runs }) } as const;
  return picked ?? { result, lines: waitingView(drafts, runs) };
}

async function pick(drafts: Draft[], runs: RunRecord[]): Promise<string | undefined> {
  const { choose, hasTerminal } = await loadScreens();
  if (!hasTerminal()) return undefined;
  const choices = [
    ...drafts.map((draft): [string, string] => [
      draft.id,
      `${draft.name}: ${waitsFor(draft)}, since ${when(draft.createdAt)}`,
    ]),
    ...runs.map((run): [string, string] => [
      idOf(run),
      `Run of ${when(run.startedAt)}: ${runWaitsFor(run)}`,
    ]),
  ];
  const room = paintFor(process.stderr).columns - MENU_MARGIN;
  const first = choices[0]?.[0];
  if (first === undefined || choices.length === 1) return first;
  return choose<string>(
    runs.length > 0 ? "Which one?" : "Which draft?",
    Object.fromEntries(choices.map(([id, title]) => [id, oneLine(title, room)])),
    first,
  );
}

function waitingView(drafts: Draft[], runs: RunRecord[]): string[] {
  const draftRows = drafts.map((draft) => [
    draft.id,
    waitsFor(draft),
    when(draft.createdAt),
    draft.purpose,
  ]);
  const runRows = runs.map((run) => [idOf(run), when(run.startedAt), runWaitsFor(run)]);
  if (drafts.length + runs.length === 0) return ["No draft is waiting, and no run."];
  return [
    ...(drafts.length > 0 ? table(["ID", "WAITS FOR", "SINCE", "PURPOSE"], draftRows) : []),
    ...(drafts.length > 0 && runs.length > 0 ? [""] : []),
    ...(runs.length > 0 ? table(["RUN", "STARTED", "WHY IT WAITS"], runRows) : []),
  ];
}

function waitsFor({ interrupt, feedback }: Draft): string {
  if (feedback.length > 0) return "its author";
  return interrupt.effect === "std::question" ? "an answer" : "review";
}

/** The request comes first, as it is what tells the runs of one tool apart. */
function runWaitsFor({ name, pause, request }: RunRecord): string {
  const subject = request === undefined ? "" : `For ${excerpt(request, 40)}, `;
  if (!pause) return `${subject}${name} was interrupted`;
  const { effect, message } = pause.interrupt;
  return `${effect === "std::uncertain" ? "Uncertain: " : ""}${subject}${message}`;
}

function idOf({ id, pause }: RunRecord): string {
  return pause?.id ?? id;
}
