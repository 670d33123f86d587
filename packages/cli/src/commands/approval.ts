import { join } from "node:path";
import { Failure, plural, type Result, type ToolEntry, unwrap } from "#core";
import { errorView, loadScreens, paintFor } from "#toolkiln";
import type { CommandSpec } from "../command.js";
import { BRIDGE, GUARD_FLAGS, MODEL_FLAGS, RECORD_FLAGS, YES } from "../flags/flags.js";
import type { Invocation } from "../invocation.js";
import { done, paint, report, savedReport } from "../output/report.js";

export const approveCommand: CommandSpec = {
  usage: "approve <name>",
  summary: "review and approve a tool that was edited, or came from elsewhere",
  flags: [YES, ...RECORD_FLAGS, ...GUARD_FLAGS, BRIDGE, ...MODEL_FLAGS],
  examples: ["toolkiln approve githubIssues --dir ./tools"],

  async run({ toolbox }: Invocation, name: string) {
    return report(await toolbox.approveTool(name), ({ meta }) => [
      done(`${name} is approved, as version ${meta.version}.`),
    ]);
  },
};

export const edit: CommandSpec = {
  usage: "edit <name>",
  summary: "open a tool's impl.ts in $EDITOR, then approve the change",
  // No handler can stop an editor, so --read-only could not be kept.
  flags: [
    YES,
    ...RECORD_FLAGS,
    ...GUARD_FLAGS.filter(({ long }) => long !== "--read-only"),
    BRIDGE,
    ...MODEL_FLAGS,
  ],
  examples: ['EDITOR="code --wait" toolkiln edit slugify'],

  async run({ toolbox, progress }: Invocation, name: string) {
    const { choose, editFile, hasTerminal, show } = await loadScreens();
    const { dir, meta } = unwrap(await toolbox.getTool(name));
    for (;;) {
      editFile(join(dir, "impl.ts"));
      const result = await toolbox.approveTool(name);
      if (result.ok) return savedReport(result);

      progress.finish();
      if (
        hasTerminal() &&
        (result.error.code === "check_failed" || result.error.code === "tests_failed")
      ) {
        show(errorView(paintFor(process.stderr), result.error));
        if ((await choose("Edit it again?", { again: "Yes", stop: "No" }, "again")) === "again")
          continue;
      }
      const message = `The edit is still in impl.ts, and ${name} does not run until it is approved. To undo it: toolkiln rollback ${name} ${meta.version}`;
      progress.show({ type: "note", message });
      return savedReport(result);
    }
  },
};

export const verify: CommandSpec = {
  usage: "verify [names...]",
  summary: "prove that each bundle was built from its impl.ts (default: every tool)",
  flags: [],
  examples: ["toolkiln verify --dir ./tools"],

  async run({ toolbox }: Invocation, given: string[]) {
    const names =
      given.length > 0 ? given : unwrap(await toolbox.listTools()).map(({ name }) => name);
    // A mistyped --dir must not pass for a clean toolbox.
    if (names.length === 0)
      throw new Failure("not_found", "There is no tool to verify. Check --dir.", { name: "" });
    const results: Result<ToolEntry>[] = [];
    for (const name of names) results.push(await toolbox.verifyTool(name));

    const verified = results.flatMap((result) => (result.ok ? [result.value] : []));
    const [first, ...others] = results.flatMap((result) => (result.ok ? [] : [result.error]));
    const lines = verified.map(({ name, meta }) => `${done(name)} ${paint.dim(meta.digest)}`);
    if (!first) return { result: { ok: true, value: verified }, lines };
    const heading = `${others.length + 1} of ${plural(names.length, "tool")} failed.`;
    const message =
      others.length > 0
        ? [heading, first.message, ...others.map((error) => error.message)].join("\n")
        : first.message;
    return { result: { ok: false, error: { ...first, message } }, lines };
  },
};
