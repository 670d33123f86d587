import { excerpt, type Json } from "#core";
import { asRecord, asText, notPermitted, type Operation } from "./operation.js";

const callTool: Operation = async (call, { grant, authorize }) => {
  const args = asRecord("The arguments", call.args);
  const name = asText("name", args.name);
  const request = (args.request ?? null) as Json;
  if (!grant.permissions.tools?.includes(name)) {
    throw notPermitted(grant, "std::call", `call ${excerpt(name)}`, [name]);
  }
  const { external, readOnly } = await grant.callee(name, call);
  const message = `${grant.tool} wants to call ${name}`;
  await authorize(call, "std::call", { name, request, external, readOnly }, message);
  if (external && !readOnly) await call.beforeChange?.();
  return grant.call(name, request, call);
};

/** The host side of `std:tools`. */
export const CALL_OPERATIONS: Record<string, Operation> = { "tools.call": callTool };
