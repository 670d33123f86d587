import { unwrap } from "#core";
import { atMost, type Finding } from "../harness/findings.js";
import { temporaryToolbox } from "../harness/product.js";
import { watched } from "../harness/stalls.js";
import { closing } from "../harness/task-process.js";
import { type Contestant, inTurn, timed } from "../harness/timing.js";

const TOOL = {
  name: "echo",
  purpose: "Return the orders that it is given.",
  source: `type Order = { id: number; customer: string; note: string; paid: boolean; tags: string[] };
export type Request = { orders: Order[] };

export function run({ orders }: Request): Order[] {
  return orders;
}
`,
};

export function measure(): Promise<Finding[]> {
  return closing(temporaryToolbox(), async (toolbox) => {
    unwrap(await toolbox.writeTool(TOOL));
    const [large, small] = [ordersOf(10 * 2 ** 20), ordersOf(2 ** 20)];
    const echoing = (label: string, orders: object[]): Contestant => {
      const run = async (): Promise<unknown> =>
        unwrap(await toolbox.runTool(TOOL.name, { orders }));
      return { label, sample: timed(watched(run), orders) };
    };
    const series = await inTurn(
      [
        echoing("10 MB each way", large),
        echoing("1 MB each way", small),
        { label: "10 MB to JSON and back, twice", sample: timed(() => copy(copy(large)), large) },
      ],
      { rounds: 5, batch: 4 },
    );
    const [ten, one, json] = series;
    const verdicts = [
      atMost(12, "10 MB, to 1 MB", ten.median / one.median),
      atMost(2.5, "10 MB, to JSON alone", ten.median / json.median),
    ];
    return [{ work: "a large request and result", series, verdicts }];
  });
}

function copy(value: unknown): unknown {
  return JSON.parse(JSON.stringify(value));
}

/** Many small records, each of which is validated: far more work than one long string. */
function ordersOf(bytes: number): object[] {
  const order = (id: number): object => ({
    id,
    customer: `Customer ${id}`,
    note: `Leave parcel ${id} at the café next door, and ring twice.`,
    paid: id % 2 === 0,
    tags: ["gift", "priority"],
  });
  const orders: object[] = [];
  for (let size = 0; size < bytes; size += Buffer.byteLength(JSON.stringify(orders.at(-1))) + 1) {
    orders.push(order(orders.length));
  }
  return orders;
}
