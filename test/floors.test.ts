import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";

const FLOORS = {
  core: 0,
  system: 1,
  compiler: 2,
  sandbox: 2,
  store: 2,
  model: 2,
  capabilities: 3,
  toolbox: 4,
  design: 5,
  toolkiln: 6,
  agents: 7,
  cli: 8,
};

function importsOf(folder) {
  const src = join("packages", folder, "src");
  return readdirSync(src, { recursive: true })
    .filter((file) => file.endsWith(".ts"))
    .flatMap((name) => {
      const file = join(src, name);
      return ts
        .preProcessFile(readFileSync(file, "utf8"))
        .importedFiles.map(({ fileName }) => ({ file, target: fileName }));
    });
}

test.each(readdirSync("packages"))(
  "%s imports only from lower floors, through their doors",
  (folder) => {
    const imports = importsOf(folder);
    const isAllowed = ({ file, target }) => {
      if (target.startsWith("#")) return FLOORS[target.slice(1).split("/")[0]] < FLOORS[folder];
      return (
        !target.startsWith(".") ||
        relative("packages", join(dirname(file), target)).startsWith(folder + sep)
      );
    };
    expect(imports.length).toBeGreaterThan(0);
    expect(imports.filter((found) => !isAllowed(found))).toEqual([]);
  },
);
