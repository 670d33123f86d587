import { LAUNCH_HOOK } from "../../protocol/boundary.js";
import { endWithResult, endWithThrown } from "./ending.js";
import { requireModule } from "./libraries.js";

type Module = { exports: { main?: unknown } };
type Bundle = (exports: object, require: (name: string) => unknown, module: Module) => void;

const { parse } = JSON;

/** Leaves the hook to which the bundle's script hands its code. */
export function awaitLaunch(request: string): void {
  const globals = globalThis as Record<string, unknown>;
  globals[LAUNCH_HOOK] = (bundle: Bundle): void => {
    delete globals[LAUNCH_HOOK];
    void launch(bundle, request);
  };
}

async function launch(bundle: Bundle, request: string): Promise<void> {
  try {
    const module: Module = { exports: {} };
    bundle.call(module.exports, module.exports, requireModule, module);
    const { main } = module.exports;
    if (typeof main !== "function") throw new TypeError("The bundle does not export main");
    endWithResult(await main(parse(request)));
  } catch (thrown) {
    endWithThrown(thrown);
  }
}
