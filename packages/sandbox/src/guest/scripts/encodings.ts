// Not Node's decoder, which differs between releases: Node 20 reads windows-1252's quotes and euro
// sign as control characters, and no release reads all of the Korean that Windows writes.
import { TextDecoder, TextDecoderStream, TextEncoderStream } from "@exodus/bytes/encoding.js";
import { library } from "../web/runtime.js";

export default library({ TextDecoder, TextDecoderStream, TextEncoderStream });
