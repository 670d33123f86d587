import { AbortController, AbortSignal } from "../web/abort.js";
import { library } from "../web/runtime.js";

export default library({ AbortController, AbortSignal });
