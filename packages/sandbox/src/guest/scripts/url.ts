import { library } from "../web/runtime.js";
import { URLSearchParams } from "../web/url/search-params.js";
import { URL } from "../web/url/url.js";

export default library({ URL, URLSearchParams });
