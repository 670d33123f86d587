import {
  approve,
  type Decision,
  type Interrupt,
  pass,
  pause,
  reject,
  type ToolEffect,
} from "#core";
import { effectView } from "../views/effect.js";
import { askJson, choose, paint, show } from "./console.js";

/** In the form of a case's `given`. None is a default, as a tool that cannot read its reply fails for good. */
const REPLY_EXAMPLES: Partial<Record<ToolEffect, string>> = {
  "std::fetch": '{"status": 201, "json": {"id": 7}}',
  "std::exec": '{"stdout": "done"}',
};

/** Asks whether a run may start. Backing out leaves that to the fallback. */
export async function decideRun(interrupt: Interrupt<"std::run">): Promise<Decision> {
  show(["", ...effectView(paint, interrupt)]);
  const choice = await choose("Run it?", { yes: "Yes", no: "No", later: "Decide later" }, "later");
  if (choice === undefined || choice === "later") return pass();
  return choice === "yes" ? approve() : reject("declined at the terminal");
}

/** Asks about a change that may or may not have happened. Backing out leaves the run waiting. */
export async function decideUncertain(interrupt: Interrupt<"std::uncertain">): Promise<Decision> {
  show(["", ...effectView(paint, interrupt)]);
  const choice = await choose(
    "It may or may not have happened. What now?",
    { retry: "Do it again", done: "It was done", end: "End the run", later: "Decide later" },
    "later",
  );
  if (choice === "retry") return approve({ retry: true });
  if (choice === "end") return reject();
  if (choice !== "done") return pause();

  const { effect } = interrupt.data;
  const example = REPLY_EXAMPLES[effect];
  if (example) show([paint.dim(`For example: ${example}`)]);
  const reply = await askJson(
    "The reply that the tool gets, as JSON",
    example ? undefined : "null",
  );
  return reply === undefined ? pause() : approve({ reply });
}
