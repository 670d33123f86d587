import { library } from "../web/runtime.js";
import { atob, btoa } from "../web/text/base64.js";
import { fromBase64, toBase64 } from "../web/text/binary.js";

export default library({ atob, btoa, fromBase64, toBase64 });
