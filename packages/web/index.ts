export { serveWorkbench, type WorkbenchService } from "./src/serve.js";
export { workbench } from "./src/workbench.js";
