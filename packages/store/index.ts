export { isApproved, recordApproval, revokeApprovals } from "./src/approvals.js";
export { readJson } from "./src/disk/json.js";
export { CASES_FILE } from "./src/disk/paths.js";
export { makeFolder } from "./src/disk/write.js";
export { claimPause, listPauses, type Pause, readPause } from "./src/drafts/pauses.js";
export { createStaging, type Staging, stagingPath } from "./src/drafts/staging.js";
export { initToolbox } from "./src/init.js";
export { withWriteLock } from "./src/locks/write-lock.js";
export { readSettings, type Settings } from "./src/settings.js";
export { casesFile, readCases, writeCases } from "./src/tools/cases.js";
export { countUse } from "./src/tools/count.js";
export { digestOf } from "./src/tools/digest.js";
export { readCodeFiles, readSource } from "./src/tools/folder.js";
export {
  loadTool,
  type ScannedTool,
  type StoredTool,
  scanTool,
  scanTools,
} from "./src/tools/load.js";
export { assertNameFree, toolNames } from "./src/tools/names.js";
export { listVersions, type Version } from "./src/versions/history.js";
export { type PublishOptions, publishTool } from "./src/versions/publish.js";
export { retireTool } from "./src/versions/retire.js";
