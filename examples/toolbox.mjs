// What the examples share. Your own program would call openToolbox() from "toolkiln".
import { temporaryToolbox } from "toolkiln/testing";

export const model = process.env.MODEL ?? "";
if (!model) {
  console.error("Set MODEL to the name of a model, and give its provider's key as usual.");
  process.exit(2);
}

export const question = 'How many times does the letter "r" occur in "strawberry"?';

export const toolbox = temporaryToolbox();

const saved = await toolbox.writeTool({
  name: "countLetter",
  purpose: "Counts how often a letter occurs in a text.",
  source: `
    export type Request = { text: string; letter: string };

    export function run({ text, letter }: Request): number {
      return [...text].filter((character) => character === letter).length;
    }`,
});
if (!saved.ok) throw new Error(saved.error.message);
