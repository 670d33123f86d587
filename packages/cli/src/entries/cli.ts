#!/usr/bin/env node
import { launchEarly } from "#sandbox/early";

const argv = process.argv.slice(2);
// A worker takes as long to boot as the rest of the command takes to load, so the two overlap.
if (argv[0] === "run") launchEarly();
const { main } = await import("../main.js");

// A reader such as `head` may leave early. That is not a fault.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

process.exitCode = await main(argv);
