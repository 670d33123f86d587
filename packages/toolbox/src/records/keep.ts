import {
  type Case,
  type CaseResult,
  caseKey,
  Failure,
  type Given,
  type Options,
  parseName,
  type Result,
  sameJson,
  type TestReport,
  zoneNamed,
} from "#core";
import { CASES_FILE, casesFile, readCases } from "#store";
import { parseText } from "../build/brief.js";
import type { Code } from "../build/candidate.js";
import { asCase, parseCase, withKeys } from "../cases/examples.js";
import { runCases } from "../cases/run-cases.js";
import { describeFailedCase } from "../cases/verdict.js";
import { type Host, withHost } from "../host/host.js";
import type { KeptRun } from "../recording/kept.js";
import { withoutCredentials } from "./credentials.js";
import { recordedCase } from "./recorded-case.js";
import { replayable } from "./replay.js";

export interface KeepOptions extends Options {
  /** The case's name. Default: the run's time. */
  name?: string;
}

/** The clock of a case stands still, so it can be set to only one of a run's readings. */
const MOST_INSTANTS = 4;

/**
 * Adds a full record to its tool's cases, sealed, and less its cookies, tokens and variables' values.
 * The case is run first, on the tool as it is now, and nothing is saved if it fails.
 */
export function keepRun(id: string, options: KeepOptions = {}): Promise<Result<CaseResult>> {
  return withHost(options, async (host) => {
    const kept = await replayable(host, id);
    const { name } = kept.record;
    const tool = await host.store.tools.load(parseName(name));
    const code = { name, digest: tool.meta.digest, manifest: tool.meta, files: tool.files };
    const result = await caseFromRun(host, code, kept, options.name);

    const replaced = caseKey(result);
    const saved = await withKeys(await readCases(tool));
    const others = saved.flatMap(([key, one]) => (key === replaced ? [] : [one]));
    const cases = [...others, asCase(result)];
    await host.require({
      effect: "std::toolbox::writeFile",
      message: `Write the cases of ${name}`,
      data: { root: host.dir, dir: tool.dir, filename: CASES_FILE, content: casesFile(cases) },
    });
    await host.store.tools.writeCases(name, cases);
    return result;
  });
}

/** The plainest sealed case of a run that the code passes. Throws `tests_failed` if there is none. */
export async function caseFromRun(
  host: Host,
  code: Code,
  kept: KeptRun,
  name?: string,
): Promise<CaseResult> {
  const labels = {
    name:
      name === undefined
        ? `the run of ${kept.record.startedAt.slice(0, 19)}Z`
        : parseText("name", name),
    origin: "example",
  } as const;
  const shared = withoutCredentials(recordedCase(kept), kept.entries);
  const reports: TestReport[] = [];
  for (const one of variantsOf(shared, kept)) {
    const report = await runCases(host, code, [await parseCase(one, "The run", labels)]);
    if (report.passed > 0) return report.cases[0] as CaseResult;
    reports.push(report);
  }
  const [report] = reports as [TestReport];
  const cause = kept.entries.some(({ operation }) => /^keys\.(sign|verify)$/.test(operation))
    ? "There a stand-in takes the place of each secret key, so a result that holds a signature, or rests on checking one, will differ. Write that case by hand. Otherwise, the"
    : "The";
  const message = `The run is not kept, as ${code.name} fails it as a sealed case. ${cause} tool may have changed, or may depend on a variable's value, on time passing or on a file that it did not read.\n${describeFailedCase(report.cases[0] as CaseResult)}`;
  throw new Failure("tests_failed", message, { report });
}

/** A cookie's stand-in, the run's time and its seed are kept only if the case needs them. */
function variantsOf(one: Case, { tape, setup }: KeptRun): Case[] {
  const instants = [
    ...new Set(Array.from(tape.matchAll(/c(\d+)/g), ([, instant]) => Number(instant))),
  ];
  const timeZone = zoneNamed(setup.timeZone);
  const clocks: Given[] = instants
    .slice(0, MOST_INSTANTS)
    .map((instant) => ({ now: new Date(instant).toISOString(), timeZone }));
  const pins = [{}, ...(clocks.length > 0 ? clocks : [{ timeZone }])];
  const bare: Case = JSON.parse(JSON.stringify(one), (key, value) =>
    key === "set-cookie" ? undefined : value,
  );
  return (sameJson(bare, one) ? [one] : [bare, one]).flatMap((base) =>
    [...pins, ...pins.map((pin) => ({ ...pin, seed: setup.seed }))].map((pin) => ({
      ...base,
      given: { ...base.given, ...pin },
    })),
  );
}
