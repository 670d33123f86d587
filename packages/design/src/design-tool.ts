import { invalidArgument, type LimitOptions, parseLimits, parseName } from "#core";
import { readSource, scanTool } from "#store";
import {
  type BriefInput,
  briefFrom,
  briefOfEdited,
  following,
  Host,
  parseExamples,
  parseText,
  savedCases,
} from "#toolbox";
import { beginDesign } from "./begin.js";
import { refuseMisfits } from "./misfits.js";
import { type DesignOutcome, measureDesign } from "./outcome.js";
import { type DesignOptions, parseSettings } from "./settings.js";
import { newState, takeFeedback } from "./state.js";

export interface DesignToolInput extends BriefInput, DesignOptions {
  request: string;
}

export interface ReviseOptions extends DesignOptions, LimitOptions {}

/** Has a model write a tool, which is checked, tested and reviewed, and saved if it is accepted. */
export function designTool(input: DesignToolInput): Promise<DesignOutcome> {
  return measureDesign(async (tally) => {
    if (input === undefined)
      throw invalidArgument("The argument", "{ name, purpose, request }", input);
    const host = new Host(input);
    const brief = await briefFrom(host, input);
    const state = newState(parseSettings(input), brief.purpose, parseExamples(input.examples));
    const { requestSchemaOf } = await import("#compiler");
    const schema = await requestSchemaOf(parseText("request", brief.request));
    await refuseMisfits(brief.name, schema, state.examples);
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
    const tool = await scanTool(host.root, parseName(name));
    const saved = briefOfEdited(tool);
    const brief = { ...saved, ...following(tool), limits: parseLimits(options, saved.limits) };
    const state = newState(parseSettings(options), brief.purpose, parseExamples(options.examples));
    state.source = await readSource(tool.dir);
    state.savedExamples = (await savedCases(host, tool)).filter(
      ({ origin }) => origin === "example",
    );
    state.change = parseText("change", change).trim();
    takeFeedback(state, state.change);
    return beginDesign(host, brief, state, { tally, fresh: options.fresh });
  });
}
