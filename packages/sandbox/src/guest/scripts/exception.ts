import { DOMException } from "../web/exception.js";
import { library } from "../web/runtime.js";

export default library({ DOMException });
