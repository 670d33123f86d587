export { type Flags, MODEL_FLAGS, number } from "./src/flags/flags.js";
export { optionsOf } from "./src/flags/options.js";
export { ProgressDisplay } from "./src/output/progress.js";
export { buildProgram } from "./src/program.js";
