import { approve, type Decision, type Dispute, type Example, type Interrupt, pass } from "#core";
import { saveSource } from "./grade.js";
import type { Task } from "./task.js";
import { withWorld } from "./world/world.js";

/** Plays the person who asked for a tool: one who knows what they want, and never reads code. */
export class User {
  questions = 0;
  disputes = 0;

  constructor(private readonly task: Task) {}

  async decide(interrupt: Interrupt): Promise<Decision> {
    if (interrupt.effect === "std::question") return this.answer(interrupt.data.question);
    if (interrupt.effect === "std::toolbox::review") return this.review(interrupt.data.disputes);
    return pass();
  }

  private answer(question: string): Decision {
    this.questions++;
    const { fact } = this.task;
    const isAsked = fact?.words.some((word) => question.toLowerCase().includes(word));
    return isAsked ? approve(fact?.answer) : approve();
  }

  private async review(disputes: Dispute[]): Promise<Decision> {
    const examples = disputes.length > 0 ? await this.rightAnswers(disputes) : [];
    this.disputes += examples.length;
    return examples.length > 0 ? approve({ examples }) : approve();
  }

  /** The reference has a toolbox of its own, or the author would be offered it as a tool to call. */
  private rightAnswers(disputes: Dispute[]): Promise<Example[]> {
    return withWorld(this.task, async (world) => {
      await saveSource(world, world.task.reference);
      const examples: Example[] = [];
      for (const { request } of disputes) {
        // With effects, a request alone does not decide the result.
        const options = { allow: {}, maxTime: "10s" };
        const result = await world.toolbox.runTool(this.task.name, request, options);
        if (result.ok) examples.push({ request, expected: result.value });
      }
      return examples;
    });
  }
}
