// `npm start`: designs a pure tool and runs it, then one with effects, which is tested sealed.
// With --ui, the second is left waiting in the workbench page.
import { once } from "node:events";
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
import type { DesignToolInput } from "#design";
import { describeModel, hasModel } from "#model";
import {
  errorView,
  loadScreens,
  paintFor,
  scriptedModel,
  temporaryToolbox,
  visible,
} from "#toolkiln";
import { serveWorkbench } from "#web";
import { REQUEST, TASK, TASK_WITH_EFFECTS } from "./task.js";

const paint = paintFor(process.stderr);
const { hasTerminal, proposalView, show, terminal } = await loadScreens();
const inPage = process.argv.includes("--ui");
const live = hasModel({});
const progress = new ProgressDisplay(true);
const stopped = new AbortController();
const person = terminal();

/** Unless a model is set, the replies that one wrote to this task's real prompts. */
function modelFor({ name }: DesignToolInput): Model | undefined {
  if (live) return undefined;
  const reply = (role: string): string => readFileSync(`demo/replies/${name}/${role}.txt`, "utf8");
  return scriptedModel({ author: [reply("author")], tester: [reply("tester")] });
}

/** With a live model a person decides, if there is one. A recording cannot take feedback. */
async function decide(interrupt: Interrupt, signal?: AbortSignal): Promise<Decision> {
  if (interrupt.fallback !== "pause") return pass();
  progress.finish();
  if (inPage) return approve();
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
  onInterrupt: [],
  record: "full",
  signal: stopped.signal,
  onEvent: (event) => progress.show(event),
});

async function design(task: DesignToolInput): Promise<void> {
  const designed = await toolbox.designTool({
    ...task,
    model: modelFor(task),
    onInterrupt: decide,
  });
  const { name } = unwrap(designed);
  const cost = formatDollars(designed.usage.cost);
  show(["", `${paint.green("✓")} Saved in a temporary toolbox, for ${cost}: ${name}`]);
}

async function reviewInPage(task: DesignToolInput): Promise<void> {
  const designed = await toolbox.designTool({ ...task, model: modelFor(task) });
  if (designed.ok || designed.error.code !== "paused") unwrap(designed);
  progress.finish();
  const page = await serveWorkbench(toolbox, { port: 0, by: "you" });
  show(["", `The draft is waiting for you at ${page.addressWithToken}`, "Ctrl-C ends the demo."]);
  await Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]);
  stopped.abort();
  await page.close();
}

const outcome = await attempt(async () => {
  show([
    live
      ? `Designing a tool with ${await describeModel({})}.`
      : "No model is configured (set TOOLKILN_MODEL), so recorded model-written replies are replayed.\nThe checks, the tests and the run are real.",
    "",
  ]);
  await design(TASK);
  const result = unwrap(await toolbox.runTool(TASK.name, REQUEST));
  show([
    `  runTool(${JSON.stringify(TASK.name)}, ${JSON.stringify(REQUEST)})`,
    `  → ${visible(JSON.stringify(result))}`,
    "",
    "The next tool acts on the world. Its cases are sealed, so you see what it would do first.",
    "",
  ]);
  if (inPage) return reviewInPage(TASK_WITH_EFFECTS);
  await design(TASK_WITH_EFFECTS);
  show([
    "  It has not been run for real: no request was sent, and none of your files was touched.",
  ]);
});

progress.finish();
await toolbox.close();
if (!outcome.ok) {
  show(errorView(paint, outcome.error));
  process.exitCode = 1;
}
