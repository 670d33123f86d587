import { library } from "../web/runtime.js";

export default library({ ...require("util/util.js"), TextDecoder, TextEncoder });
