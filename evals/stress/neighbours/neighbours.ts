import assert from "node:assert/strict";
import { dice, type Report, type Setting } from "../rig/scenario.js";
import { type Site, withSite } from "../rig/site.js";
import { BAD } from "./bad.js";
import { GOOD } from "./good.js";
import { install } from "./install.js";
import { playRound } from "./round.js";
import { type CountingServer, withCountingServer } from "./server.js";

/** Good tools run among loops, bombs and floods, while workers are killed. None may come to harm. */
export function neighbours(setting: Setting): Promise<Report> {
  return withCountingServer((server) =>
    withSite((shared) => withSite((apart) => play(setting, server, shared, apart))),
  );
}

async function play(
  { seed, quick }: Setting,
  server: CountingServer,
  shared: Site,
  apart: Site,
): Promise<Report> {
  await install(shared, server.origin, { ...GOOD, ...BAD });
  await install(apart, server.origin, GOOD);
  const rounds = quick ? 1 : 2;
  const round = {
    shared: shared.toolbox,
    apart: apart.toolbox,
    server,
    random: dice(seed),
    spreadMs: quick ? 1000 : 8000,
    allowed: new Map<string, number>(),
  };
  const report: Report = [
    [
      "maxWorkers",
      "bad runs",
      "workers killed",
      "good runs among them",
      "in another toolbox",
      "POSTs",
    ],
  ];
  const postsSoFar = (): number => [...server.posts.values()].flat().length;
  for (const maxWorkers of quick ? [undefined, 1] : [undefined, 2, 1]) {
    const postsBefore = postsSoFar();
    let [among, elsewhere] = [0, 0];
    for (let played = 0; played < rounds; played++) {
      const good = await playRound({ ...round, options: { maxWorkers } });
      among += good.shared;
      elsewhere += good.apart;
    }
    const bad = rounds * Object.keys(BAD).length;
    report.push([
      maxWorkers ?? "default",
      bad,
      rounds,
      among,
      elsewhere,
      postsSoFar() - postsBefore,
    ]);
  }
  // A repeat can arrive after its run has ended, and been checked.
  const repeated = [...server.posts].filter(
    ([id, { length }]) => length > (round.allowed.get(id) ?? 0),
  );
  assert.deepEqual(repeated, []);
  return report;
}
