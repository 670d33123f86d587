import * as streams from "web-streams-polyfill";
import { library } from "../web/runtime.js";

export default library({ ...streams });
