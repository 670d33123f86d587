import type IsolatedVm from "isolated-vm";

/** The host finds the package and names it here, as a worker may not search the disk. */
export const ivm: typeof IsolatedVm = require(process.argv[2] as string);
