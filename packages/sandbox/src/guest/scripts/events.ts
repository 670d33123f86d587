import { AbortController, AbortSignal } from "../web/events/abort.js";
import * as events from "../web/events/events.js";
import { MessageChannel, MessagePort } from "../web/events/messages.js";
import { library } from "../web/runtime.js";

export default library({ ...events, AbortController, AbortSignal, MessageChannel, MessagePort });
