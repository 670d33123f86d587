import { parentPort, workerData } from "node:worker_threads";
import { attempt } from "#core";
import { sharedImports } from "../check/imports.js";
import { permittedTools } from "../check/permissions.js";
import { requestSchemaOf } from "../check/request-text.js";
import { calledTools, checkScript, type ScriptJob } from "../check/script.js";
import { checkTool, type ToolJob } from "../check/tool.js";
import { Compiler } from "../program/compiler.js";

const compiler = new Compiler(workerData);

const jobs = {
  permittedTools,
  sharedImports,
  calledTools,
  requestSchemaOf: (text: string) => requestSchemaOf(compiler, text),
  checkTool: (job: ToolJob) => checkTool(compiler, job),
  checkScript: (job: ScriptJob) => checkScript(compiler, job),
};

export type Jobs = typeof jobs;

// Anything but a Failure, a stack overflow above all, may leave TypeScript's state half made. It
// ends the thread, and the host starts another.
parentPort?.on("message", ({ job, input }: { job: keyof Jobs; input: never }) => {
  attempt<unknown>(() => jobs[job](input)).then((result) => parentPort?.postMessage(result));
});
parentPort?.postMessage("ready");
