export { approve, pass, pause, reject } from "#core";
export { type PolicyRule, policy, readOnly } from "#toolbox";
export { scriptedModel } from "./src/scripted-model.js";
export { type TemporaryToolbox, temporaryToolbox } from "./src/temporary-toolbox.js";
export { loadScreens, type Screens } from "./src/terminal/load.js";
export { errorView, valueText } from "./src/terminal/views/outcome.js";
export { stakeOf } from "./src/terminal/views/stake.js";
export { oneLine, type Paint, paintFor, visible, when } from "./src/terminal/views/text.js";
export { bound, openToolbox, type Toolbox } from "./src/toolbox.js";
