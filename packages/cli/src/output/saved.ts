import { formatDollars, type Result, type ToolEntry, type Usage } from "#core";
import { done, type Report, report } from "./report.js";

/** The report of every command that ends at the save gate. */
export function savedReport(result: Result<ToolEntry> & { usage?: Usage }): Report {
  const cost = result.usage?.cost ? ` It cost ${formatDollars(result.usage.cost)}.` : "";
  return report(result, ({ name, dir, meta }) => [
    done(`${name} is saved as version ${meta.version}, in ${dir}.${cost}`),
  ]);
}
