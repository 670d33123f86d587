import { describePermissions } from "#capabilities";
import {
  CODE_FILES,
  formatDollars,
  formatTime,
  type Manifest,
  own,
  type Reached,
  type SharedSources,
  sameJson,
  type ToolContent,
  trailerOf,
} from "#core";

/** In plain words, how a version differs from the approved one in ways that impl.ts does not show. */
export function differences(before: ToolContent, after: ToolContent): string[] {
  const [was, now] = [factsOf(before.manifest), factsOf(after.manifest)];
  const told = Object.keys({ ...was, ...now }).flatMap((fact) => {
    const [old = "none", next = "none"] = [own(was, fact), own(now, fact)];
    return old === next ? [] : [`${fact}: was ${old}, now ${next}`];
  });
  const sharedBefore = sharedIn(before);
  for (const [file, source] of Object.entries(sharedIn(after)))
    if (own(sharedBefore, file) !== source) told.push(`the shared module ${file}`);
  if (told.length > 0 || before.files["impl.ts"] !== after.files["impl.ts"]) return told;

  const fields = Object.keys(after.manifest) as (keyof Manifest)[];
  const rest = [
    ...CODE_FILES.filter((file) => before.files[file] !== after.files[file]),
    ...fields.filter((field) => !sameJson(before.manifest[field], after.manifest[field])),
  ];
  return rest.length > 0 ? [`${rest.join(", ")} changed, though impl.ts did not`] : [];
}

export function sharedIn({ files }: Pick<ToolContent, "files">): SharedSources {
  return trailerOf(files["bundle.js"])?.shared ?? {};
}

function factsOf(manifest: Manifest): Record<string, string> {
  const { purpose, maxTime, maxCost, maxMemory, packages, reach } = manifest;
  return Object.fromEntries([
    ["purpose", JSON.stringify(purpose)],
    // Both formats round, and a change must not vanish in that.
    ["time limit", maxTime % 100 === 0 ? formatTime(maxTime) : `${maxTime} ms`],
    ["cost limit", Number(maxCost.toFixed(2)) === maxCost ? formatDollars(maxCost) : `$${maxCost}`],
    ["memory limit", `${maxMemory} MB`],
    ...Object.entries(packages).map(([name, version]) => [`package ${name}`, version]),
    ...Object.entries(reach).map(([name, reached]) => [`through ${name}`, powersOf(reached)]),
  ]);
}

function powersOf({ permissions, external }: Reached): string {
  if (external) return `an external tool${permissions.readOnly ? ", read-only" : ""}`;
  const allowed = describePermissions(permissions).map(({ text }) => text);
  return `(${allowed.join("; ") || "no permissions"})`;
}
