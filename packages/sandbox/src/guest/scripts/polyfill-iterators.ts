import type { Library } from "../bridge.js";
import { installIteratorHelpers } from "../web/polyfills/iterators.js";

const polyfill: Library = () => {
  installIteratorHelpers();
  return {};
};

export default polyfill;
