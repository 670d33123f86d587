import { folderStore } from "#store";
import { describeStore } from "./contract.js";
import { newRoot } from "./helpers.js";

describeStore(() => {
  const [root, home] = [newRoot(), newRoot()];
  return () => folderStore(root, home);
});
