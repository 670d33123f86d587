export { Progress } from "./src/output/progress.js";
export { buildProgram } from "./src/program.js";
