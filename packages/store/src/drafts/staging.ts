import { existsSync, utimesSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { Failure, invalidArgument, type Json } from "#core";
import { jsonText, readJson } from "../disk/json.js";
import { stagingDir } from "../disk/paths.js";
import { entriesOf, ifReadable } from "../disk/read.js";
import {
  ensureUntracked,
  flush,
  move,
  randomSuffix,
  replaceFile,
  withTemporary,
} from "../disk/write.js";
import { HEARTBEAT_MS, heldRecord, nameIn, PAUSED } from "./record.js";
import { removeDraft, sweepToolbox } from "./sweep.js";

/** A fresh path for a draft's folder. Nothing is made yet. */
export function stagingPath(root: string, name: string): string {
  return join(stagingDir(root), `${name}-${randomSuffix()}`);
}

/** Makes the folder that `stagingPath` named, and clears those that dead processes abandoned. */
export async function createStaging(dir: string): Promise<Staging> {
  const name = nameIn(basename(dir));
  if (!name) throw invalidArgument("dir", "a path from stagingPath", dir);
  const staging = dirname(dir);
  const root = dirname(staging);
  await sweepToolbox(root);
  await ensureUntracked(staging);
  // The folder appears with its record, so that no sweep can find it without an owner.
  await withTemporary(staging, async (temporary) => {
    await mkdir(temporary);
    await writeFile(join(temporary, heldRecord()), "");
    await move(temporary, dir);
  });
  return new Staging(root, dir, name);
}

/** A draft's folder, which this process has until it calls `release` or `discard`, or dies. */
export class Staging {
  private readonly record: string;
  private readonly heartbeat: NodeJS.Timeout;
  private ended = false;

  constructor(
    readonly root: string,
    readonly dir: string,
    readonly name: string,
  ) {
    this.record = join(dir, heldRecord());
    this.heartbeat = setInterval(() => touch(this.record), HEARTBEAT_MS).unref();
  }

  async write(filename: string, content: string): Promise<void> {
    const path = this.pathOf(filename);
    await withTemporary(this.dir, async (temporary) => {
      await writeFile(temporary, content);
      await move(temporary, path);
    });
  }

  async remove(filename: string): Promise<void> {
    await rm(this.pathOf(filename), { force: true });
  }

  /**
   * Durably records a pause in place of any earlier one, and returns its new id. Nobody can list
   * or claim it until `release`, or until this process dies.
   */
  async hold({ interrupt, state }: { interrupt: Json; state: Json }): Promise<string> {
    this.assertHeld();
    const id = `${this.name}-${randomSuffix()}`;
    const createdAt = new Date().toISOString();
    await Promise.all(entriesOf(this.dir).map((file) => flush(join(this.dir, file))));
    await replaceFile(this.record, jsonText({ format: 1, id, createdAt, interrupt, state }));
    await Promise.all([flush(this.dir), flush(dirname(this.dir))]);
    return id;
  }

  /** Changes the recorded pause in place. Its id stays. */
  async amend(change: (record: { interrupt: Json; state: Json }) => void): Promise<void> {
    this.assertHeld();
    const record = (await readJson(this.record)) as { interrupt: Json; state: Json };
    change(record);
    await replaceFile(this.record, jsonText(record));
  }

  /** Lets anyone claim the recorded pause, under the same id. */
  async release(): Promise<void> {
    if (this.end()) await move(this.record, join(this.dir, PAUSED));
  }

  /** Removes the folder and its record, unless they have passed to someone else. */
  async discard(): Promise<void> {
    if (this.end()) await removeDraft(this.dir);
  }

  private isHeld(): boolean {
    return !this.ended && existsSync(this.record);
  }

  /** Returns whether the draft was still this process's. */
  private end(): boolean {
    const held = this.isHeld();
    this.ended = true;
    clearInterval(this.heartbeat);
    return held;
  }

  private assertHeld(): void {
    if (this.isHeld()) return;
    const message = `The draft in ${this.dir} was removed, or taken up by another process. \`toolkiln review\` shows the drafts that are waiting.`;
    throw new Failure("not_found", message, { name: this.name });
  }

  private pathOf(filename: string): string {
    if (!/^\w[\w.-]*$/.test(filename)) throw invalidArgument("filename", "a plain name", filename);
    this.assertHeld();
    return join(this.dir, filename);
  }
}

export function touch(path: string): void {
  const now = new Date();
  ifReadable(() => utimesSync(path, now, now));
}
