import type { Library } from "../bridge.js";
import { installSetMethods } from "../web/polyfills/sets.js";

const polyfill: Library = () => {
  installSetMethods();
  return {};
};

export default polyfill;
