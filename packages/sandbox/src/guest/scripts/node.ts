import { NODE_STAND_INS } from "#core/portable";
import type { Library } from "../bridge.js";
import { NODE_GLOBALS } from "../more-globals.js";

const STAND_INS: readonly string[] = NODE_STAND_INS;

/** What npm packages get besides a tool's own globals. */
const node: Library = (bridge) => {
  bridge.load("web");
  bridge.expose(NODE_GLOBALS);
  return {
    require(specifier: string): unknown {
      const name = specifier.slice("node:".length);
      if (STAND_INS.includes(name)) return bridge.load(`node-${name.replace(/[/_]/, "-")}`);
      const message = `It needs Node's "${name}", which tools do not have`;
      throw Object.assign(new Error(message), { code: "MODULE_NOT_FOUND" });
    },
  };
};

export default node;
