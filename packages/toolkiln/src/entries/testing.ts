export { scriptedModel } from "../scripted-model.js";
export { type TemporaryToolbox, temporaryToolbox } from "../temporary-toolbox.js";
