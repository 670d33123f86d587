import { type Json, type Result, type ToolEntry, unwrap } from "#core";
import { searchEntries } from "#toolbox";
import { type Call, ok, type Routes } from "../route.js";
import { testsView } from "../views/review.js";
import { toolSummary, toolView } from "../views/tools.js";
import type { ToolSummary } from "../wire.js";

const MOST_FOUND = 200;
const REUSE = { fromTools: 500, forMs: 30_000 };

const listings = new WeakMap<Call["toolbox"], { at: number; entries: ToolEntry[] }>();

export const toolRoutes = {
  "GET /tools": [
    "viewer",
    async (call) => {
      const { q = "", state, effect, limit = 50 } = call.query;
      const all = await listingFor(call, Boolean(q || state || effect));
      const found = q.trim()
        ? unwrap(await call.withHost((host) => searchEntries(host, all, q, MOST_FOUND)))
        : all;
      const hasEffect = ({ effects }: ToolSummary): boolean =>
        !effect || (effect === "none" ? effects.length === 0 : effects.includes(effect));
      const tools = found
        .map(toolSummary)
        .filter((tool) => (!state || tool.state === state) && hasEffect(tool));
      return ok({ tools: tools.slice(0, limit), total: tools.length });
    },
  ],

  "GET /tools/{name}": [
    "viewer",
    async ({ toolbox, subject, options, withHost }) => {
      const entry = unwrap(await toolbox.getTool(subject, options));
      return withHost((host) => toolView(host, entry));
    },
  ],

  "GET /tools/{name}/versions": [
    "viewer",
    ({ toolbox, subject, options }) => toolbox.toolHistory(subject, options),
  ],

  "POST /tools/{name}/run": [
    "runner",
    ({ toolbox, subject, body, query, options }) =>
      toolbox.runTool(subject, body, {
        ...options,
        durable: query.durable === "true" || undefined,
      }),
  ],

  "POST /tools/{name}/test": [
    "runner",
    async ({ toolbox, subject, options }) => {
      const tested = await toolbox.testTool(subject, options);
      const failed = !tested.ok && tested.error.code === "tests_failed" && tested.error.details;
      return ok(testsView(failed ? failed.report : unwrap(tested)));
    },
  ],

  "POST /tools/{name}/approve": [
    "reviewer",
    async ({ toolbox, subject, options }) =>
      summarised(await toolbox.approveTool(subject, options)),
  ],

  "POST /tools/{name}/rollback": [
    "reviewer",
    async ({ toolbox, subject, body, options }) =>
      summarised(await toolbox.rollbackTool(subject, body.version, options)),
  ],

  "DELETE /tools/{name}": [
    "reviewer",
    async ({ toolbox, subject, options }) => {
      unwrap(await toolbox.removeTool(subject, options));
      return ok(null);
    },
  ],
} satisfies Partial<Routes>;

/** Reading a large toolbox again at each key that is typed would make its search lag. */
async function listingFor(
  { toolbox, options }: Pick<Call, "toolbox" | "options">,
  isNarrowed: boolean,
): Promise<ToolEntry[]> {
  const last = listings.get(toolbox);
  if (isNarrowed && last && Date.now() - last.at < REUSE.forMs) return last.entries;
  const entries = unwrap(await toolbox.listTools(options));
  if (entries.length >= REUSE.fromTools) listings.set(toolbox, { at: Date.now(), entries });
  return entries;
}

/** The end of a call that saves a tool. */
export function summarised(saved: Result<ToolEntry>): Result<ToolSummary & Json> {
  return saved.ok ? ok({ ...toolSummary(saved.value) }) : { ok: false, error: saved.error };
}
