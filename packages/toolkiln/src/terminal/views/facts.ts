import { describePermissions, describeReach } from "#capabilities";
import { formatDollars, formatTime, type Limits, type Manifest, type Permissions } from "#core";
import { labelled } from "./layout.js";
import { oneLine, type Paint, visible } from "./text.js";

type Powers = Pick<Manifest, "effects" | "permissions" | "packages" | "reach">;

/** What a tool may do, in plain words. `added` is marked as new. */
export function powersView(
  paint: Paint,
  { effects, permissions, packages, reach }: Powers,
  added?: Permissions,
): string[] {
  const allowed = describePermissions(permissions, added).map(({ text, added }) =>
    added ? paint.yellow(`${visible(text)} (new)`) : visible(text),
  );
  return [
    ...labelled(paint, "Effects", [effects.length > 0 ? visible(effects.join(", ")) : "none"]),
    ...labelled(paint, "Permissions", allowed.length > 0 ? allowed : ["none"]),
    ...labelled(
      paint,
      "Reaches",
      describeReach(reach).map((line) => oneLine(line)),
    ),
    ...labelled(
      paint,
      "Packages",
      Object.entries(packages).map((entry) => oneLine(entry.join(" "))),
    ),
  ];
}

export function limitsView(paint: Paint, { maxTime, maxCost, maxMemory }: Limits): string[] {
  return labelled(paint, "Limits", [
    `${formatTime(maxTime)}, ${formatDollars(maxCost)} and ${maxMemory} MB a run`,
  ]);
}
