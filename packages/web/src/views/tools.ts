import { attempt, type ToolEntry } from "#core";
import { readCases, readSource } from "#store";
import type { Host } from "#toolbox";
import type { ToolState, ToolSummary, ToolView } from "../wire.js";
import { caseView, powersOf } from "./review.js";

export function toolSummary(entry: ToolEntry): ToolSummary {
  const { purpose, version, digest, effects, uses } = entry.meta;
  return { name: entry.name, purpose, version, digest, effects, uses, state: stateOf(entry) };
}

/** A tool whose cases or source cannot be read is still shown, so that it can be mended or removed. */
export async function toolView(host: Host, entry: ToolEntry): Promise<ToolView> {
  const { meta } = entry;
  const { signature, docstring, requestSchema } = meta;
  const tool = await host.store.tools.scan(entry.name);
  const source = await attempt(() => readSource(tool));
  const cases = await attempt(() => readCases(tool));
  if (!cases.ok) host.note(cases.error.message);
  return {
    ...toolSummary(entry),
    ...powersOf(meta, meta),
    ...{ signature, docstring, requestSchema, trouble: troubleOf(entry) },
    source: source.ok ? source.value : "",
    cases: cases.ok ? cases.value.map((one) => caseView({ ...one, status: "not_run" })) : [],
  };
}

function stateOf({ broken, approved, sharedChanged }: ToolEntry): ToolState {
  if (broken) return "broken";
  if (!approved) return "unapproved";
  return sharedChanged ? "outdated" : "ready";
}

function troubleOf({ broken, approved, sharedChanged, meta }: ToolEntry): string | undefined {
  const effect =
    meta.effects.length > 0 ? "It will not run until it is." : "It has no effects, so it runs.";
  if (broken || !approved) return broken ?? `This version is not approved here. ${effect}`;
  return (
    sharedChanged &&
    `${sharedChanged.join(", ")} changed since it was saved. It runs with the earlier code.`
  );
}
