import type { Library } from "../bridge.js";

type SecretKey = (...args: unknown[]) => unknown;

const stdEnv: Library = (bridge) => ({
  env: (name: unknown): unknown => bridge.requestSync("env.env", { name }) ?? undefined,
  secret: (name: unknown): unknown => bridge.requestSync("env.secret", { name }),
  secretKey: (...args: unknown[]): unknown =>
    (bridge.load("crypto").secretKey as SecretKey)(...args),
});

export default stdEnv;
