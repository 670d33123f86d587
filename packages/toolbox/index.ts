export {
  type Brief,
  type BriefInput,
  briefFrom,
  following,
  parseText,
} from "./src/build/brief.js";
export { buildCandidate, type Candidate, runCandidate } from "./src/build/candidate.js";
export { mergeCases, parseExamples } from "./src/cases/examples.js";
export { describeAnswer, describeFailedCase } from "./src/cases/failures.js";
export { answerOf, PINNED_TIME, refusalOf, testCandidate } from "./src/cases/run-cases.js";
export { testTool } from "./src/cases/test-tool.js";
export { type CatalogEntry, readCatalog } from "./src/catalog/catalog.js";
export { getTool, listTools } from "./src/catalog/list.js";
export { type SearchOptions, searchCatalog, searchTools } from "./src/catalog/search.js";
export {
  type Draft,
  discardDraft,
  getDraft,
  listDrafts,
  pausedCalls,
  runDraft,
} from "./src/drafts/drafts.js";
export { withPause, withWorkpiece } from "./src/drafts/lifetime.js";
export type { PausedCall, Progress } from "./src/drafts/record.js";
export type { Workpiece } from "./src/drafts/workpiece.js";
export { Host } from "./src/host/host.js";
export { mergeOptions } from "./src/host/options.js";
export { addPack, type PackOutcome } from "./src/packs/add-pack.js";
export { listPacks, type Pack } from "./src/packs/packs.js";
export { measureRun, type RunOptions, type RunOutcome } from "./src/run/run.js";
export { runCode } from "./src/run/run-code.js";
export { runTool } from "./src/run/run-tool.js";
export { examine, passGate, submit } from "./src/save/gate.js";
export { propose, type Submission, savedCases } from "./src/save/proposal.js";
export { type WriteToolInput, writeTool } from "./src/save/write-tool.js";
export { approveTool } from "./src/versions/approve.js";
export { rollbackTool, type ToolVersion, toolHistory } from "./src/versions/history.js";
export { briefOfEdited } from "./src/versions/rebuild.js";
export { removeTool } from "./src/versions/remove.js";
export { verifyTool } from "./src/versions/verify.js";
