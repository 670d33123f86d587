export { type CompiledScript, compileScript, type ScriptInput } from "./src/compile-script.js";
export { type Compiled, compileTool, requestSchemaOf, type ToolInput } from "./src/compile-tool.js";
export { installedPackages } from "./src/packages.js";
export { stdReference } from "./src/reference.js";
