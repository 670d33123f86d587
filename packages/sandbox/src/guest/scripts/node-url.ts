import { library } from "../web/runtime.js";

export default library({ ...require("url/url.js"), URL, URLSearchParams });
