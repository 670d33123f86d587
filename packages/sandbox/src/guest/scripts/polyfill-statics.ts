import type { Library } from "../bridge.js";
import { installStatics } from "../web/polyfills/statics.js";

const polyfill: Library = () => {
  installStatics();
  return {};
};

export default polyfill;
