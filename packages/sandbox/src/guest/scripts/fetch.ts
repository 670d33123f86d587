import { fetch } from "../web/fetch/fetch.js";
import { Headers } from "../web/fetch/headers.js";
import { Request } from "../web/fetch/request.js";
import { Response } from "../web/fetch/response.js";
import { library } from "../web/runtime.js";

export default library({ fetch, Headers, Request, Response });
