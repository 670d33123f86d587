import { invalidArgument, type LimitOptions, parseName } from "#core";
import { readSource } from "#store";
import {
  type BriefInput,
  briefFrom,
  briefOfEdited,
  examplesFor,
  following,
  Host,
  isExample,
  limitsToSave,
  parseText,
  savedCases,
} from "#toolbox";
import { beginDesign, type DesignOutcome, measureDesign } from "./begin.js";
import { parseSamples } from "./samples.js";
import { type DesignOptions, parseSettings } from "./settings.js";
import { newState, takeFeedback } from "./state.js";
import { refuseInvalidExamples } from "./steps/write-cases.js";

export interface DesignToolInput extends BriefInput, DesignOptions {
  request: string;
}

/** Without `request`, the author proposes the type. */
export type DesignTask = BriefInput & DesignOptions;

export interface ReviseOptions extends DesignOptions, LimitOptions {}

/** Has a model write a tool, which is checked, tested and reviewed, and saved if it is accepted. */
export function designTool(input: DesignTask): Promise<DesignOutcome>;
// `Parameters` reads the last signature, so a program that takes its type from there keeps a string.
export function designTool(input: DesignToolInput): Promise<DesignOutcome>;
export function designTool(input: DesignTask): Promise<DesignOutcome> {
  return measureDesign(async (tally) => {
    if (input === undefined) throw invalidArgument("The argument", "{ name, purpose }", input);
    const host = new Host(input);
    const brief = await briefFrom(host, input);
    const state = newState(
      parseSettings(input),
      brief.purpose,
      await examplesFor(host, brief, input),
    );
    state.samples = await parseSamples(host, input.samples);
    if (brief.request === undefined) state.requestProposed = true;
    else {
      const { requestSchemaOf } = await import("#compiler");
      await refuseInvalidExamples(brief.name, await requestSchemaOf(brief.request), state.examples);
    }
    return beginDesign(host, brief, state, { tally, fresh: input.fresh });
  });
}

/** The design loop on a saved tool: it starts from the saved source and a change in plain words. */
export function reviseTool(
  name: string,
  change: string,
  options: ReviseOptions = {},
): Promise<DesignOutcome> {
  return measureDesign(async (tally) => {
    const host = new Host(options);
    const tool = await host.store.tools.scan(parseName(name));
    const saved = briefOfEdited(tool);
    const limits = limitsToSave(options, host.ceiling, saved.limits);
    const brief = { ...saved, ...following(tool), limits };
    const state = newState(
      parseSettings(options),
      brief.purpose,
      await examplesFor(host, brief, options),
    );
    state.samples = await parseSamples(host, options.samples);
    state.source = await readSource(tool);
    state.savedExamples = (await savedCases(host, tool)).filter(isExample);
    state.change = parseText("change", change).trim();
    takeFeedback(state, state.change);
    return beginDesign(host, brief, state, { tally, fresh: options.fresh });
  });
}
