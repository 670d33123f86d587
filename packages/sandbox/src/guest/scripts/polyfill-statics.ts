import "core-js/modules/es.array.from-async.js";
import "core-js/modules/es.map.group-by.js";
import "core-js/modules/es.object.group-by.js";
import "core-js/modules/es.promise.try.js";
import "core-js/modules/es.promise.with-resolvers.js";
import { library } from "../web/runtime.js";

export default library({});
