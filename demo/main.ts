// `npm start`: designs a tool, saves it in a temporary toolbox, lists it and runs it.
import { readFileSync } from "node:fs";
import { ProgressDisplay } from "#cli";
import {
  approve,
  attempt,
  type Decision,
  formatDollars,
  type Interrupt,
  type Model,
  pass,
  unwrap,
} from "#core";
import { describeModel, hasModel } from "#model";
import {
  errorView,
  loadScreens,
  paintFor,
  scriptedModel,
  temporaryToolbox,
  visible,
} from "#toolkiln";
import { REQUEST, TASK } from "./task.js";

const paint = paintFor(process.stderr);
const { hasTerminal, proposalView, show, terminal } = await loadScreens();
const live = hasModel({});
const progress = new ProgressDisplay(true);
const person = terminal();

/** Replies that a model wrote to this task's real prompts. */
function recordedModel(): Model {
  const reply = (role: string): string => readFileSync(`demo/replies/${role}.txt`, "utf8");
  return scriptedModel({ author: [reply("author")], tester: [reply("tester")] });
}

/** With a live model a person decides, if there is one. A recording cannot take feedback. */
async function decide(interrupt: Interrupt, signal?: AbortSignal): Promise<Decision> {
  if (interrupt.fallback !== "pause") return pass();
  progress.finish();
  if (live && hasTerminal()) return (await person(interrupt, signal)) ?? pass();
  if (interrupt.effect === "std::toolbox::review") {
    show([
      "",
      ...proposalView(paint, interrupt.data),
      "",
      "You would decide here. The demo accepts the draft.",
    ]);
  }
  return approve();
}

const toolbox = temporaryToolbox({
  model: live ? undefined : recordedModel(),
  onInterrupt: decide,
  onEvent: (event) => progress.show(event),
});

const outcome = await attempt(async () => {
  show([
    live
      ? `Designing a tool with ${await describeModel({})}.`
      : "No model is configured (set TOOLKILN_MODEL), so recorded model-written replies are replayed.\nThe checks, the tests and the run are real.",
    "",
  ]);
  const designed = await toolbox.designTool(TASK);
  unwrap(designed);

  const [listed] = unwrap(await toolbox.listTools());
  const result = unwrap(await toolbox.runTool(TASK.name, REQUEST));
  show([
    "",
    `${paint.green("✓")} Saved in a temporary toolbox, for ${formatDollars(designed.usage.cost)}: ${listed?.name}`,
    `  runTool(${JSON.stringify(TASK.name)}, ${JSON.stringify(REQUEST)})`,
    `  → ${visible(JSON.stringify(result))}`,
  ]);
});

progress.finish();
await toolbox.close();
if (!outcome.ok) {
  show(errorView(paint, outcome.error));
  process.exitCode = 1;
}
