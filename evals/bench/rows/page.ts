import { unwrap } from "#core";
import type * as Web from "#web";
import { compared, type Finding } from "../harness/findings.js";
import { recordRuns } from "../harness/many-runs.js";
import { fill } from "../harness/many-tools.js";
import { temporaryToolbox } from "../harness/product.js";
import { watched } from "../harness/stalls.js";
import { closing } from "../harness/task-process.js";
import { type Contestant, inTurn, timed } from "../harness/timing.js";

const ENTRY: string = "toolkiln/web";

export function measure(): Promise<Finding[]> {
  return closing(temporaryToolbox(), async (toolbox) => {
    const { workbench }: typeof Web = await import(ENTRY);
    await recordRuns(toolbox, 1_000_000);
    await fill(toolbox, 5000);
    const handle = workbench(toolbox, { authenticate: () => ({ by: "a", role: "reviewer" }) });
    const asking = (label: string, path: string, rows: number): Contestant => {
      const count = async (): Promise<number> => {
        const reply = await handle(new Request(`http://localhost/api/${path}`));
        const value = Object(unwrap(JSON.parse(await reply.text())));
        return (value.tools ?? value).length;
      };
      return { label, sample: timed(watched(count), rows) };
    };
    const [search, catalog, runs, inbox] = await inTurn(
      [
        asking("a search", "tools?q=sort+invoices", 50),
        asking("opening the catalog", "tools", 50),
        asking("a page of runs", "runs", 50),
        asking("the inbox", "inbox", 0),
      ],
      { rounds: 10, warmUp: 2 },
    );
    const finding = compared("the page's API, with 5,000 tools and 1,000,000 runs", 0.5, [
      search,
      catalog,
    ]);
    return [{ ...finding, series: [...finding.series, runs, inbox] }];
  });
}
