import type { Library } from "../bridge.js";
import { WEB_GLOBALS } from "../more-globals.js";

const web: Library = (bridge) => {
  bridge.expose(WEB_GLOBALS);
  return {};
};

export default web;
