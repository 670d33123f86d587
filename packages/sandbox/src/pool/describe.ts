import { messageOf } from "#core";
import { findInstallation, installAdvice, isPatched, isRefused } from "./installation.js";

export interface SandboxDescription {
  /** The installed release, or `"missing"`. */
  isolatedVm: string;
  /** Whether it has the fix for GHSA-864f-rcv7-6rh4. */
  patched: boolean;
  advice?: string;
}

const ON_NODE_20 =
  "The last isolated-vm that builds on Node 20 lacks the fix for GHSA-864f-rcv7-6rh4. Toolkiln " +
  "passes only strings in and out of an isolate, which avoids that flaw, but Node 20 itself gets " +
  "no more security patches. Use Node 22 or later.";

/** What is installed, and what to do about it. It starts no worker. */
export async function describeSandbox(): Promise<SandboxDescription> {
  try {
    const { version } = findInstallation().isolatedVm;
    if (isPatched(version)) return { isolatedVm: version, patched: true };
    const advice = isRefused(version) ? refusal(version) : ON_NODE_20;
    return { isolatedVm: version, patched: false, advice };
  } catch (thrown) {
    return { isolatedVm: "missing", patched: false, advice: messageOf(thrown) };
  }
}

export function refusal(version: string): string {
  const flaw = `isolated-vm ${version} lacks the fix for GHSA-864f-rcv7-6rh4, so no tool will run.`;
  return `${flaw} ${installAdvice()}`;
}
