import { fenced, type Model, plural, type Review } from "#core";
import { describeDispute } from "#toolbox";
import { temporaryToolbox } from "#toolkiln";
import { table } from "../table.js";
import type { Task } from "./task.js";
import { placedAt } from "./world/world.js";

export type Variant = "reference" | "wrong";

/** What the design loop's evidence says of a task's right source, and of its wrong one. */
export type Exposure = { task: string } & Record<Variant, { cases: number; disputes: string[] }>;

/** Every case is sealed, so nothing listens here. */
const HOST = "localhost:8080";

const FREE = { inputTokens: 0, outputTokens: 0, cost: 0 };

export function hasEffects({ kind }: Task): boolean {
  return kind === "effects" || kind === "model";
}

/** Takes each of a task's sources through the loop, as if the author had written it. */
export async function expose(
  task: Task,
  testerFor: (variant: Variant) => Model,
): Promise<Exposure> {
  const judge = async (variant: Variant): Promise<Exposure[Variant]> => {
    const { tests, disputes } = await reviewOf(placedAt(task, HOST), variant, testerFor(variant));
    return { cases: tests.cases.length, disputes: disputes.map(describeDispute) };
  };
  return { task: task.name, reference: await judge("reference"), wrong: await judge("wrong") };
}

async function reviewOf(task: Task, variant: Variant, tester: Model): Promise<Review> {
  const { name, purpose, request } = task;
  const model: Model = {
    name: tester.name,
    price: tester.price,
    complete: async (call) =>
      call.role === "author"
        ? { text: fenced(task[variant], "ts"), usage: FREE }
        : tester.complete(call),
  };
  const toolbox = temporaryToolbox({ model, onInterrupt: [] });
  const outcome = await toolbox.designTool({ name, purpose, request });
  await toolbox.close();
  if (!outcome.ok && outcome.error.code === "paused")
    return outcome.error.details.interrupt.data as Review;
  throw new Error(
    `The ${variant} source of ${name} did not reach review: ${!outcome.ok && outcome.error.message}`,
  );
}

export function evidenceReport(exposures: Exposure[]): string {
  const cell = ({ cases, disputes }: Exposure[Variant]): string =>
    cases > 0 ? `${disputes.length} of ${cases}` : "no cases";
  const rows = exposures.map(({ task, reference, wrong }) => [task, cell(wrong), cell(reference)]);
  const count = (variant: Variant): number =>
    exposures.filter((one) => one[variant].disputes.length > 0).length;
  const totals = `Of ${plural(exposures.length, "task")} with effects, the evidence exposes the wrong source in ${count("wrong")}, and disputes the right one in ${count("reference")}.`;
  return `${table([["cases in dispute", "wrong", "reference"], ...rows])}\n\n${totals}`;
}
