import { library } from "../web/runtime.js";
import { TextDecoder } from "../web/text/decoder.js";
import { TextEncoder } from "../web/text/encoder.js";

export default library({ TextDecoder, TextEncoder });
