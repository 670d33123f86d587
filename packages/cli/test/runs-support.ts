import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished } from "vitest";
import { CLI } from "../../../test/support/cli.js";
import { startService } from "../../../test/support/service.js";
import { okValue, save, testToolbox } from "../../../test/support/toolbox.js";

/** Writes each name to a file, and wants each write confirmed. */
export const NOTE = `import { writeFile } from "std:fs";
export const permissions = { write: ["notes"], confirm: true };
export type Request = { names: string[] };
export async function run({ names }: Request): Promise<string> {
  for (const name of names) await writeFile("notes/" + name, "Dear \\u001b[2J" + name);
  return "wrote " + names.join(" and ");
}`;

/** A tool that sends one request to a service, and gives the reply with `suffix` added. */
export const asking = (
  { host, url },
  suffix = "",
) => `export const permissions = { net: ["${host}"] };
export type Request = { method: string };
export async function run({ method }: Request): Promise<string> {
  return (await (await fetch("${url}/pay?card=4242", { method })).text()) + "${suffix}";
}`;

/** A toolbox with the tool `ask`. `crash` kills a durable run of it mid-request, and gives its id. */
export async function crashable() {
  const box = testToolbox();
  let onRequest;
  const service = await startService(() => onRequest?.());
  await save(box, "ask", asking(service));

  async function crash(method) {
    const args = ["run", "ask", JSON.stringify({ method }), "--durable"];
    const place = ["--dir", box.dir, "--home", box.home];
    const child = spawn(process.execPath, [CLI, ...args, ...place], { stdio: "ignore" });
    onTestFinished(() => void child.kill("SIGKILL"));
    const closed = once(child, "close");
    onRequest = async () => {
      child.kill("SIGKILL");
      await closed;
    };
    await closed;
    onRequest = undefined;
    const latest = async () => okValue(await box.listRuns())[0];
    // Only on Linux is a dead process known at once.
    await expect.poll(latest, { timeout: 60_000 }).toMatchObject({ status: "interrupted" });
    return (await latest()).id;
  }
  return { box, service, crash };
}
