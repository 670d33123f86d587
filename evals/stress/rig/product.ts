import { createRequire } from "node:module";
import { dirname } from "node:path";
import type * as Toolkiln from "#toolkiln";

const require = createRequire(import.meta.url);

export const REPOSITORY = dirname(require.resolve("toolkiln/package.json"));

/** The built package, as a user's program gets it. Only its types come from the sources. */
export const { openToolbox, approve, pass, pause }: typeof Toolkiln = require("toolkiln");
