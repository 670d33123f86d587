export type { DesignOutcome } from "./src/begin.js";
export {
  type DesignTask,
  type DesignToolInput,
  designTool,
  type ReviseOptions,
  reviseTool,
} from "./src/design-tool.js";
export { PATIENCE_MS, sameAnswer } from "./src/inputs/compare.js";
export { plausibleRequests } from "./src/inputs/requests.js";
export { authoringGuide, SEALED_CASES } from "./src/prompts/guide.js";
export { proposeTool } from "./src/propose.js";
export { type ResumeOptions, resumeDraft } from "./src/resume.js";
