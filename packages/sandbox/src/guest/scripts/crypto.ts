import { crypto } from "../web/crypto.js";
import { library } from "../web/runtime.js";

export default library({ crypto });
