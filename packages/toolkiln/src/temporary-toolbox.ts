import { mkdirSync, mkdtempSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { approve, type Decision, type Interrupt, type Options, pass } from "#core";
import { closeRecords } from "#store";
import { openToolbox, type Toolbox } from "./toolbox.js";

/** A toolbox whose folders are deleted by `close()`. */
export interface TemporaryToolbox extends Toolbox {
  dir: string;
  home: string;
  workspace: string;
}

/**
 * A toolbox for a test, with a home and an empty workspace of its own. It accepts every draft,
 * unless you give `onInterrupt` here: `[]` lets drafts pause.
 */
export function temporaryToolbox(options: Options = {}): TemporaryToolbox {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "toolkiln-")));
  const {
    dir = join(folder, "tools"),
    home = join(folder, "home"),
    workspace = join(folder, "workspace"),
  } = options;
  mkdirSync(workspace, { recursive: true });
  const toolbox = openToolbox({ onInterrupt: acceptDrafts, ...options, dir, home, workspace });
  const close = async (): Promise<void> => {
    await toolbox.close();
    closeRecords();
    await rm(folder, { recursive: true, force: true });
  };
  return { ...toolbox, dir, home, workspace, close };
}

/** Says yes wherever a call would otherwise pause: to questions, reviews and saves. */
function acceptDrafts({ fallback }: Interrupt): Decision {
  return fallback === "pause" ? approve() : pass();
}
