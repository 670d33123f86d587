import { timeComputation } from "../harness/computation.js";
import { compared, type Finding } from "../harness/findings.js";

/**
 * Objects, arrays and strings. Most die at once. One order in ten is kept until 20,000 more have
 * been, which is long enough to reach the old generation, and holds under 20 MB.
 */
const BODY = `
  const kept = new Map();
  let checksum = 0;
  for (let round = 0; round < rounds; round++) {
    const lines = [1, 2, 3, 4].map((n) => ({ item: "item-" + (round + n), sizes: [n, round % 7] }));
    const order = { id: round, lines, label: lines.map(({ item }) => item).join(", ") };
    const copy = { ...order, words: order.label.split(", ") };
    if (round % 10 === 0) {
      const place = (round / 10) % 20000;
      checksum += kept.get(place)?.label.length ?? 0;
      kept.set(place, order);
    }
    checksum = (checksum * 31 + copy.words.length + copy.label.length) % 1000003;
  }
  return checksum;
`;

export async function measure(): Promise<Finding[]> {
  const series = await timeComputation({ body: BODY, trialRounds: 400_000 });
  return [compared("a second of building and dropping objects", 1.3, series)];
}
