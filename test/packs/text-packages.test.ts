import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { PACKS, packagesOf } from "../support/packs.js";

const manifest = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));
const wanted = readdirSync(PACKS).flatMap((pack) =>
  Object.entries(packagesOf(pack)).map(([name, version]) => ({ pack, name, version })),
);

test.each(wanted)("$pack's $name is tested at its version, and is no dependency", (entry) => {
  const { dependencies, optionalDependencies, peerDependencies, devDependencies } = manifest;
  expect(entry.version).toMatch(/^\d+\.\d+\.\d+$/);
  expect(devDependencies[entry.name]).toBe(entry.version);
  const installed = { ...dependencies, ...optionalDependencies, ...peerDependencies };
  expect(Object.keys(installed)).not.toContain(entry.name);
});
