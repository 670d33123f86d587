import { isBuiltin } from "node:module";
import { own } from "#core";

const INSTEAD: Record<string, string> = {
  fs: 'Use "std:fs".',
  child_process: 'Use exec from "std:shell".',
  process: 'Use env or secret from "std:env".',
  http: "Use the global fetch.",
  https: "Use the global fetch.",
  crypto:
    'Use the global crypto, which has getRandomValues, randomUUID and subtle (digest, importKey, sign, verify). For a key that is a secret, use secretKey from "std:env".',
  url: "Use the globals URL and URLSearchParams.",
  querystring: "Use the global URLSearchParams.",
  buffer: "Use Uint8Array, with the globals TextEncoder, TextDecoder, atob and btoa.",
  timers: "Use the global setTimeout.",
  path: "Join and split paths as text, with forward slashes.",
  assert: "Throw an Error instead.",
};

/** What a tool can use in place of one of Node's own modules, if `specifier` names one. */
export function nodeModuleAdvice(specifier: string): string | undefined {
  if (!specifier.startsWith("node:") && !isBuiltin(specifier)) return undefined;
  const name = specifier.replace(/^node:|\/.*/g, "");
  return own(INSTEAD, name) ?? "Use plain JavaScript, a std: module or a pure-JavaScript package.";
}
