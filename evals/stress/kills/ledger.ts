import assert from "node:assert/strict";
import { basename } from "node:path";
import { unwrap } from "#core";
import type { WriteToolInput } from "#toolbox";
import { answerOf, markedTool } from "../rig/marked-tool.js";
import { approve } from "../rig/product.js";
import { ACCEPT, litterIn, type Site, stagedIn } from "../rig/site.js";

/** What one tool must be. */
interface Account {
  /** The mark of each version, oldest first. */
  marks: number[];
  uses: number;
}

/** What a toolbox must hold, kept outside it, and the checks that it does. */
export class Ledger {
  private readonly accounts = new Map<string, Account>();
  private lastMark = 0;
  /** A draft that is left waiting throughout. */
  private bystander = "";

  private constructor(readonly site: Site) {}

  /** Begins with two versions of the tool `name`. */
  static async open(site: Site, name: string): Promise<Ledger> {
    const ledger = new Ledger(site);
    await ledger.save(name);
    await ledger.save(name);
    ledger.bystander = await ledger.pause(markedTool("bystander", 0));
    return ledger;
  }

  newMark(): number {
    return ++this.lastMark;
  }

  accountOf(name: string): Account {
    const account = this.accounts.get(name) ?? { marks: [], uses: 0 };
    this.accounts.set(name, account);
    return account;
  }

  async save(name: string): Promise<void> {
    const mark = this.newMark();
    unwrap(await this.site.toolbox.writeTool({ ...markedTool(name, mark), ...ACCEPT }));
    this.accountOf(name).marks.push(mark);
  }

  async pause(tool: WriteToolInput): Promise<string> {
    const result = await this.site.toolbox.writeTool(tool);
    assert(!result.ok && result.error.code === "paused", "A draft that nobody answers must pause.");
    return result.error.details.id;
  }

  /** Whether the tool has gained this version. Whichever it has must be whole. */
  async hasGained(name: string, mark: number): Promise<boolean> {
    const { marks } = this.accountOf(name);
    const history = await this.site.toolbox.toolHistory(name);
    const gained = history.ok && history.value.length > marks.length;
    if (gained) marks.push(mark);
    await this.assertWhole(name);
    return gained;
  }

  /** Resumes the drafts that wait, but for the bystander, and says how many there were. */
  async resumeDrafts(): Promise<number> {
    const drafts = unwrap(await this.site.toolbox.listDrafts());
    const others = drafts.filter(({ id }) => id !== this.bystander);
    for (const { id } of others) unwrap(await this.site.toolbox.resumeDraft(id, approve()));
    return others.length;
  }

  async assertWhole(name: string): Promise<void> {
    const { toolbox } = this.site;
    const account = this.accountOf(name);
    const mark = account.marks.at(-1);
    const listed = unwrap(await toolbox.listTools()).find((tool) => tool.name === name);
    if (mark === undefined) return assert.equal(listed, undefined);

    const { approved, broken, meta } = listed ?? assert.fail(`${name} is not listed.`);
    assert.deepEqual(
      { approved, broken, purpose: meta.purpose, version: meta.version, uses: meta.uses },
      {
        approved: true,
        broken: undefined,
        purpose: markedTool(name, mark).purpose,
        version: account.marks.length,
        uses: account.uses,
      },
    );
    assert.deepEqual(
      unwrap(await toolbox.toolHistory(name)).map(({ source }) => source),
      account.marks.map((kept) => markedTool(name, kept).source),
    );
    assert.deepEqual(
      unwrap(await toolbox.testTool(name)).cases.map(({ status, expected }) => [status, expected]),
      [["passed", mark]],
    );
    assert.equal(unwrap(await toolbox.runTool(name)), answerOf(mark));
    account.uses++;
  }

  /** One more save works, and clears all that was abandoned and nothing that was paused. */
  async assertRecovers(name: string): Promise<void> {
    const { toolbox, place } = this.site;
    await this.save(name);
    assert.deepEqual(litterIn(place), []);
    assert.deepEqual(stagedIn(place), [
      basename(unwrap(await toolbox.getDraft(this.bystander)).dir),
    ]);
  }
}
