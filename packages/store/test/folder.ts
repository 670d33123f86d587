// The folder store by path, for the tests of what is particular to it.
import * as store from "#store";
import { publishTool } from "../src/folder/versions/publish.js";
import { saveTo } from "./tools.js";

/** Approvals go inside the toolbox, so that one folder holds all that a test makes. */
export const storeAt = (root) => store.folderStore(root, `${root}/.home`);

const byPath =
  (part, method) =>
  (root, ...args) =>
    storeAt(root)[part][method](...args);

export const assertNameFree = byPath("tools", "assertNameFree");
export const countUse = byPath("tools", "countUse");
export const listVersions = byPath("tools", "versions");
export const loadTool = byPath("tools", "load");
export const retireTool = byPath("tools", "retire");
export const scanTool = byPath("tools", "scan");
export const scanTools = byPath("tools", "scanAll");
export const writeCases = byPath("tools", "writeCases");
export const claimDraft = byPath("drafts", "claim");
export const listDrafts = byPath("drafts", "list");
export const readDraft = byPath("drafts", "read");
export const toolNames = async (root) => (await scanTools(root)).map(({ name }) => name);
export const readCases = (dir) => store.readCases(store.filesIn(dir));
export const readSource = (dir) => store.readSource(store.filesIn(dir));

export function stage(root, name) {
  const { drafts } = storeAt(root);
  return drafts.create(drafts.newDir(name));
}

/** Stages a draft and saves it, as the save gate does. `onCommit` runs just after the commit point. */
export async function save(root, name, word, { onCommit, ...options } = {}) {
  const { tools } = storeAt(root);
  const approvals = { add: async () => () => {}, grant: onCommit };
  const publish = async (...args) => ({
    meta: await publishTool({ root, name }, approvals, ...args),
  });
  const draft = await stage(root, name);
  try {
    await draft.write("impl.ts", "draft");
    return await saveTo({ tools: onCommit ? { ...tools, publish } : tools }, name, word, options);
  } finally {
    await draft.discard();
  }
}
