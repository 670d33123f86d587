export type { Role, Visitor } from "../wire.js";
export { type WorkbenchOptions, workbench } from "../workbench.js";
