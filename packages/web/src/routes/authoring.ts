import { Failure, unwrap } from "#core";
import { addPack, listPacks } from "#toolbox";
import { bound } from "#toolkiln";
import { ok, type Routes } from "../route.js";
import { keepSamples } from "../samples.js";
import { reviewView } from "../views/review.js";
import { summarised } from "./tools.js";

// A body's schema is closed, so spreading one sets no option.
export const authoringRoutes = {
  "POST /check": [
    "reviewer",
    async ({ toolbox, body, options }) =>
      ok(reviewView(unwrap(await toolbox.checkTool({ ...body, ...options })))),
  ],

  "POST /tools": [
    "reviewer",
    async ({ toolbox, body: { replace, purpose, basedOn, ...written }, options }) => {
      const { name } = written;
      const now = basedOn && unwrap(await toolbox.getTool(name, options)).meta;
      if (now && now.digest !== basedOn) {
        const message = `Version ${now.version} of ${name} was saved while you were editing, and your source lacks its changes. Add them, or send it again to undo them.`;
        throw new Failure("exists", message, { name });
      }
      const kind = replace ? { replace, purpose } : { purpose: purpose ?? "" };
      return summarised(await toolbox.writeTool({ ...written, ...kind, ...options }));
    },
  ],

  "POST /designs": [
    "reviewer",
    async ({ toolbox, jobs, visitor, body, withHost }) => {
      const samples = unwrap(await withHost(({ home }) => keepSamples(home, body.samples)));
      const job = jobs.start({ kind: "design", name: body.name, ...visitor }, async ({ options }) =>
        summarised(await toolbox.designTool({ ...body, samples, ...options })),
      );
      return ok(job);
    },
  ],

  "POST /tools/{name}/revise": [
    "reviewer",
    async ({ toolbox, jobs, visitor, subject: name, body }) =>
      ok(
        jobs.start({ kind: "design", name, ...visitor }, async ({ options }) =>
          summarised(await toolbox.reviseTool(name, body.change, options)),
        ),
      ),
  ],

  "GET /packs": [
    "viewer",
    async () =>
      ok(
        (await listPacks()).map(({ name, description, tools }) => ({
          name,
          description,
          tools: tools.map((tool) => tool.name),
        })),
      ),
  ],

  "POST /packs/{name}": [
    "reviewer",
    async ({ toolbox, jobs, visitor, subject: name }) =>
      ok(
        jobs.start({ kind: "pack", name, ...visitor }, ({ options, ask }) =>
          bound(toolbox).call(
            (merged) =>
              addPack(name, {
                ...merged,
                review: (_, proposals) => ask({ tools: proposals.map(reviewView) }, merged.signal),
              }),
            options,
          ),
        ),
      ),
  ],

  "GET /jobs/{id}": ["reviewer", async ({ jobs, subject }) => ok(jobs.get(subject))],

  "POST /jobs/{id}/answer": [
    "reviewer",
    async ({ jobs, subject, body }) => ok(jobs.answer(subject, body.ask, body.approve)),
  ],

  "DELETE /jobs/{id}": [
    "reviewer",
    async ({ jobs, subject }) => {
      jobs.forget(subject);
      return ok(null);
    },
  ],
} satisfies Partial<Routes>;
