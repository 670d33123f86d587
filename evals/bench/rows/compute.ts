import { timeComputation } from "../harness/computation.js";
import { compared, type Finding } from "../harness/findings.js";

/** Arithmetic, strings, a Map, sorting and garbage. */
const BODY = `
  let seed = 1;
  let checksum = 0;
  for (let round = 0; round < rounds; round++) {
    const totals = new Map();
    for (let sale = 0; sale < 5000; sale++) {
      seed = (seed * 48271) % 2147483647;
      const item = "item-" + (seed % 500);
      totals.set(item, (totals.get(item) ?? 0) + Math.floor(Math.sqrt(seed)));
    }
    const ranked = [...totals].map(([item, total]) => ({ item, total }));
    ranked.sort((a, b) => b.total - a.total);
    checksum = (checksum * 31 + ranked[0].total) % 1000000007;
  }
  return checksum;
`;

export async function measure(): Promise<Finding[]> {
  const series = await timeComputation({ body: BODY, trialRounds: 1500 });
  return [compared("a one-second computation", 1.2, series)];
}
