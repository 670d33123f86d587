import type { Library } from "../bridge.js";

const stdEnv: Library = (bridge) => ({
  env: (name: unknown): unknown => bridge.requestSync("env.env", { name }) ?? undefined,
  secret: (name: unknown): unknown => bridge.requestSync("env.secret", { name }),
});

export default stdEnv;
