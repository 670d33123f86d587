export { approve, pass, reject } from "#core";
export { designTool, resumeDraft, reviseTool } from "#design";
export {
  approveTool,
  discardDraft,
  getDraft,
  getTool,
  listDrafts,
  listTools,
  removeTool,
  rollbackTool,
  runDraft,
  runTool,
  searchTools,
  testTool,
  toolHistory,
  verifyTool,
  writeTool,
} from "#toolbox";
export { policy } from "./src/handlers/policy.js";
export type { PolicyRule } from "./src/handlers/policy-rules.js";
export { readOnly } from "./src/handlers/read-only.js";
export { scriptedModel } from "./src/scripted-model.js";
export { acceptDrafts, type TemporaryToolbox, temporaryToolbox } from "./src/temporary-toolbox.js";
export { loadScreens, type Screens } from "./src/terminal/load.js";
export { errorView, valueText } from "./src/terminal/views/outcome.js";
export { oneLine, type Paint, paintFor, visible } from "./src/terminal/views/text.js";
export { bound, openToolbox, type Toolbox } from "./src/toolbox.js";
