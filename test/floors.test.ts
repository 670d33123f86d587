import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";

const FLOORS = {
  core: 0,
  compiler: 1,
  sandbox: 1,
  store: 1,
  model: 1,
  capabilities: 2,
  toolbox: 3,
  design: 4,
  toolkiln: 5,
  agents: 6,
  cli: 7,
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
