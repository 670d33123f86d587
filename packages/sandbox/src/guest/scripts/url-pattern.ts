import { URLPattern } from "urlpattern-polyfill/urlpattern";
import { library } from "../web/runtime.js";

export default library({ URLPattern });
