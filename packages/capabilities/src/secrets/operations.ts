import { excerpt, own, untilAborted } from "#core";
import { asRecord, asText, denied, notPermitted, type Operation } from "../operation.js";
import { readableVariables } from "../permissions/traits.js";
import { lookUp } from "./lookup.js";
import { vaultOf } from "./vault.js";

const env: Operation = async (call, scope) => {
  const { grant } = scope;
  const name = asText("name", asRecord("The arguments", call.args).name);
  const action = `read the variable ${excerpt(name)}`;
  if (!readableVariables({ ...grant.permissions, env: [name] }).includes(name)) {
    const reason = "It is one of the tool's secrets, which its code never sees. Use secret().";
    throw denied(grant, "std::env", action, reason);
  }
  if (!grant.permissions.env?.includes(name)) throw notPermitted(grant, "std::env", action, [name]);
  await scope.authorize(call, "std::env", { name }, `${grant.tool} wants to ${action}`);

  const value = await untilAborted(lookUp(grant, "env", name), call.signal);
  if (value === undefined) return null;
  const vault = vaultOf(scope);
  await vault.watchFor(() => true, call.signal);
  return vault.echoes.hide(value);
};

const secret: Operation = async (call, scope) => {
  const { grant } = scope;
  const name = asText("name", asRecord("The arguments", call.args).name);
  const action = `use the secret ${excerpt(name)}`;
  if (!own(grant.permissions.secrets, name)) {
    throw notPermitted(grant, "std::secret", action, { [name]: ["<the host that it is for>"] });
  }
  await scope.authorize(call, "std::secret", { name }, `${grant.tool} wants to ${action}`);
  return vaultOf(scope).issue(name, call.signal);
};

/** The host side of `std:env`. */
export const ENV_OPERATIONS: Record<string, Operation> = { "env.env": env, "env.secret": secret };
