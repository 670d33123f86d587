import pLimit from "p-limit";
import {
  type EffectCall,
  excerpt,
  type HeldKey,
  invalidArgument,
  type Json,
  type KeyAlgorithm,
  own,
  RANDOM_SIGNATURE,
  settled,
  signOrVerify,
  throwIfAborted,
  untilAborted,
} from "#core";
import {
  asRecord,
  asText,
  notPermitted,
  type Operation,
  optional,
  type Scope,
} from "../operation.js";
import { opensPlace } from "../permissions/traits.js";
import { checkPlace, noteUnswapped } from "../secrets/places.js";
import { vaultOf } from "../secrets/vault.js";
import { asAlgorithm } from "./algorithm.js";
import { hmacOver } from "./hmac.js";
import { keyIn, sealedKey, sealedSignature, type Use } from "./secret-key.js";
import { signedText } from "./signed-text.js";

/** Files and name lookups need Node's four threads too. */
const throttle = pLimit(2);

function inTurn<T>({ signal }: EffectCall, work: () => Promise<T>): Promise<T> {
  const turn = throttle(() => {
    throwIfAborted(signal);
    return work();
  });
  return untilAborted(turn, signal);
}

async function admit(call: EffectCall, scope: Scope, name: string, operation?: Use): Promise<void> {
  const { grant } = scope;
  const action = `${operation ?? "sign"} with the secret ${excerpt(name)}`;
  if (!own(grant.permissions.secrets, name))
    throw notPermitted(grant, "std::secret", action, { [name]: [] });
  checkPlace(grant, name, "signature", action);
  vaultOf(scope).keys.add(name);
  const data = { name, ...(operation && { operation }) };
  await scope.authorize(call, "std::secret", data, `${grant.tool} wants to ${action}`);
}

/** Tells the tool what kind of key a secret is, and none of its material. */
const secretKey: Operation = async (call, scope) => {
  const args = asRecord("The arguments", call.args);
  const [name, algorithm] = [asText("name", args.name), asAlgorithm(args.algorithm)];
  const use = args.use ?? "sign";
  if (use !== "sign" && use !== "verify") throw invalidArgument("use", '"sign" or "verify"', use);
  await admit(call, scope, name);
  const { value } = await vaultOf(scope).require(name, call.signal);
  const key = await (scope.grant.standIn
    ? sealedKey(algorithm, use)
    : keyIn(name, value, algorithm, use));
  const usages = key.type === "public" || use === "verify" ? ["verify"] : ["sign", "verify"];
  // An HMAC key's length is that of the secret.
  const { length, ...shown } = key.algorithm;
  return { type: key.type, algorithm: shown, usages };
};

/** The key is a secret's `name`, or `bytes` that hold placeholders. Signatures and `data` are base64. */
async function useKey(use: Use, call: EffectCall, scope: Scope): Promise<Json> {
  const { grant } = scope;
  const args = asRecord("The arguments", call.args);
  const algorithm = asAlgorithm(args.algorithm);
  const signature = use === "verify" ? asBytes("signature", args.signature) : undefined;
  const vault = vaultOf(scope);
  await vault.reissue(call.signal);

  const name = optional("name", args.name, asText);
  if (name === undefined) {
    const bytes = asText("bytes", args.bytes);
    for (const held of new Set(vault.mentionedIn(bytes).map((secret) => secret.name))) {
      if (!opensPlace(grant.permissions, held, "signature"))
        noteUnswapped(grant, held, "signature", "a key");
      await admit(call, scope, held, use);
    }
    return inTurn(call, () =>
      hmacOver(bytes, algorithm, signedText(args, true, scope), signature, scope),
    );
  }

  await admit(call, scope, name, use);
  const { value } = await vault.require(name, call.signal);
  const data = signedText(args, algorithm.name === "HMAC", scope);
  if (grant.standIn && algorithm.name !== "HMAC") {
    const made = sealedSignature(name, algorithm, data);
    return signature ? made.equals(signature) : made.toString("base64");
  }
  const key = await keyIn(name, value, algorithm, use);
  return inTurn(call, () => signOrVerify(key, algorithm, data, signature));
}

const randomSignature: Operation = async (call) => {
  const { key, algorithm, data } = asRecord("The arguments", call.args);
  const [held, bytes] = [asRecord("key", key) as HeldKey, asBytes("data", data)];
  return inTurn(call, () => settled(signOrVerify(held, algorithm as KeyAlgorithm, bytes)));
};

function asBytes(name: string, given: unknown): Buffer {
  return Buffer.from(asText(name, given), "base64");
}

/** The host side of `secretKey` and of `crypto.subtle`. */
export const KEY_OPERATIONS: Record<string, Operation> = {
  "keys.secretKey": secretKey,
  "keys.sign": (call, scope) => useKey("sign", call, scope),
  "keys.verify": (call, scope) => useKey("verify", call, scope),
  [RANDOM_SIGNATURE]: randomSignature,
};
