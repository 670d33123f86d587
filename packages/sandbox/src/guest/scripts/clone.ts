import { structuredClone } from "../web/clone.js";
import { library } from "../web/runtime.js";

export default library({ structuredClone });
