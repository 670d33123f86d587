// Packages that are bundled into dist/ are not installed with Toolkiln, so their licences ship here.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const HEADING = "The files in dist include code from these packages.";

/** Writes the licence of every npm package among the inputs of these esbuild metafiles. */
export function writeNotices(metafiles, file) {
  const folders = metafiles
    .flatMap(({ inputs }) => Object.keys(inputs))
    .filter((input) => !input.startsWith("(disabled):"))
    .flatMap((input) => input.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
  const notices = [...new Set(folders)].sort().map(noticeFor);
  writeFileSync(file, `${[HEADING, ...notices].join(`\n\n${"-".repeat(80)}\n\n`)}\n`);
}

function noticeFor(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const licence = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
  if (!licence && license === "Unlicense") return `${name} ${version}\n\nIn the public domain.`;
  if (!licence) throw new Error(`${name} has no licence file, so it cannot be bundled.`);
  return `${name} ${version}\n\n${readFileSync(join(folder, licence), "utf8").trim()}`;
}
