import assert from "node:assert/strict";
import { unwrap } from "#core";
import type { Order } from "../rig/host.js";
import { markedTool } from "../rig/marked-tool.js";
import type { Ledger } from "./ledger.js";

/** One operation, ready for a host to perform. */
export interface Plan {
  name: string;
  order: Order;
  /** The interrupt that comes just before its first change to the disk, if one does. */
  opensWith?: string;
  /** Checks the toolbox afterwards, and says whether the operation took effect. */
  settle(): Promise<boolean>;
}

export type Operation = (ledger: Ledger, random: () => number) => Promise<Plan>;

/** The tool that every toolbox starts with. */
export const SUBJECT = "subject";

const STAGING = "std::toolbox::createStaging";
const RUNS = 20;

function saving(ledger: Ledger, name: string, mark: number, order: Order): Plan {
  return { name, order, opensWith: STAGING, settle: () => ledger.hasGained(name, mark) };
}

export const OPERATIONS: Record<string, Operation> = {
  async save(ledger) {
    const mark = ledger.newMark();
    return saving(ledger, `tool${mark}`, mark, ["save", markedTool(`tool${mark}`, mark)]);
  },

  async replace(ledger) {
    const mark = ledger.newMark();
    return saving(ledger, SUBJECT, mark, ["save", markedTool(SUBJECT, mark)]);
  },

  async rollback(ledger, random) {
    const { marks } = ledger.accountOf(SUBJECT);
    const others = marks.filter((mark) => mark !== marks.at(-1));
    const mark = others[Math.floor(random() * others.length)] as number;
    return saving(ledger, SUBJECT, mark, ["rollback", SUBJECT, marks.indexOf(mark) + 1]);
  },

  async pause(ledger) {
    const mark = ledger.newMark();
    const settle = async (): Promise<boolean> => {
      await ledger.assertWhole(SUBJECT);
      const paused = (await ledger.resumeDrafts()) === 1;
      assert.equal(await ledger.hasGained(SUBJECT, mark), paused);
      return paused;
    };
    return {
      name: SUBJECT,
      order: ["pause", markedTool(SUBJECT, mark)],
      opensWith: STAGING,
      settle,
    };
  },

  async resume(ledger, random) {
    const mark = ledger.newMark();
    const name = random() < 0.5 ? SUBJECT : `tool${mark}`;
    const id = await ledger.pause(markedTool(name, mark));
    const settle = async (): Promise<boolean> => {
      const saved = await ledger.hasGained(name, mark);
      await ledger.resumeDrafts();
      assert.equal(await ledger.hasGained(name, mark), !saved, "The draft must be saved once.");
      return saved;
    };
    return { name, order: ["resume", id], settle };
  },

  async count(ledger) {
    const settle = async (): Promise<boolean> => {
      const account = ledger.accountOf(SUBJECT);
      const counted = unwrap(await ledger.site.toolbox.getTool(SUBJECT)).meta.uses - account.uses;
      assert(counted >= 0 && counted <= RUNS, `${RUNS} runs at most were counted as ${counted}.`);
      account.uses += counted;
      await ledger.assertWhole(SUBJECT);
      return counted > 0;
    };
    return {
      name: SUBJECT,
      order: ["run", SUBJECT, RUNS],
      opensWith: "std::toolbox::recordUse",
      settle,
    };
  },
};
