export { expandPath, isMissing, realPath } from "./src/paths.js";
