export { compileScript } from "./src/compile-script.js";
export { compileTool, requestSchemaOf } from "./src/compile-tool.js";
export { installedPackages } from "./src/packages.js";
export { stdReference } from "./src/reference.js";
