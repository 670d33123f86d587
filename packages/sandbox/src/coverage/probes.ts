import { type AnyNode, type Node, parse } from "acorn";
import { fullAncestor } from "acorn-walk";
import { placeIn, readMap, splitBundle } from "../source-map.js";

/** Text that is put into a bundle, before an offset. `line` and `column` count from 1. */
export interface Insertion {
  offset: number;
  line: number;
  column: number;
  text: string;
}

export interface Probes {
  /** In order. None holds a line end, so the bundle's lines keep their numbers. */
  insertions: Insertion[];
  /** For each probe, the lines of impl.ts with code that runs only if that probe is passed. */
  lines: Set<number>[];
}

const SOURCE = "impl.ts";
const REACHED = "__toolkiln_reached";
/** Lists of statements, in which one more can stand anywhere. */
const LISTS = ["Program", "BlockStatement", "StaticBlock", "SwitchCase"];

/** Where a bundle can tell which parts of impl.ts run. Throws unless its code can be parsed. */
export function findProbes(code: string): Probes {
  const map = readMap(code);
  if (!map) throw new SyntaxError("The bundle has no source map.");
  const { script } = splitBundle(code);
  const insertions: Insertion[] = [];
  const lines: Set<number>[] = [];

  for (const { start, text, linesBefore } of sectionsOf(script, map.payload.sources)) {
    const placeOf = (node: Node, edge: "start" | "end"): Omit<Insertion, "text"> => {
      const { line = 1, column = 0 } = node.loc?.[edge] ?? {};
      return { offset: start + node[edge], line: linesBefore + line, column: column + 1 };
    };
    const lineOf = (node: Node): number | undefined => {
      const { line, column } = placeOf(node, "start");
      const place = placeIn(map, line, column);
      return place?.file === SOURCE ? place.line : undefined;
    };
    const probed = new Map<Node, Set<number>>();
    const addProbe = (node: Node, [before, after]: Wrapping): Set<number> => {
      const own = new Set<number>();
      const probe = before.replace("…", `${REACHED}[${lines.push(own) - 1}] = true`);
      insertions.push({ ...placeOf(node, "start"), text: probe });
      // An inner node ends first, and is probed later.
      if (after) insertions.unshift({ ...placeOf(node, "end"), text: after });
      probed.set(node, own);
      return own;
    };

    const declaration = `var ${REACHED} = require("std:guard").reached; `;
    insertions.push({ offset: start, line: linesBefore + 1, column: 1, text: declaration });
    fullAncestor(parse(text, { ecmaVersion: "latest", locations: true }), (node, _, path) => {
      let owner: Set<number> | undefined;
      for (const [index, step] of path.entries()) {
        const wrapping = wrappingFor(step, path[index - 1], lineOf);
        if (wrapping) owner = probed.get(step) ?? addProbe(step, wrapping);
      }
      const line = lineOf(node);
      if (line !== undefined) owner?.add(line);
    });
  }
  return { insertions: insertions.sort((a, b) => a.offset - b.offset), lines };
}

/** What goes before a node, with `…` for the probe, and what goes after it. */
type Wrapping = [before: string, after?: string];

/** A statement has a probe, as has an arrow's expression, and a branch of `?:` on its own line. */
function wrappingFor(
  node: AnyNode,
  parent: AnyNode | undefined,
  lineOf: (node: Node) => number | undefined,
): Wrapping | undefined {
  if (!parent || "directive" in node || node.type === "FunctionDeclaration") return undefined;
  if (LISTS.includes(parent.type))
    return /(Statement|Declaration)$/.test(node.type) ? ["…; "] : undefined;
  if (node.type === "BlockStatement" || parent.type === "LabeledStatement") return undefined;
  if (node.type.endsWith("Statement")) return ["{ …; ", " }"];
  const isBody = parent.type === "ArrowFunctionExpression" && parent.body === node;
  const isBranch =
    parent.type === "ConditionalExpression" &&
    lineOf(node) !== lineOf(parent) &&
    parent.test !== node;
  return isBody || isBranch ? ["(…, ", ")"] : undefined;
}

/** The parts that come from impl.ts, so that no package is parsed. A comment heads each file's. */
function* sectionsOf(
  script: string,
  files: string[],
): Generator<{ start: number; text: string; linesBefore: number }> {
  const headings = [...script.matchAll(/^\/\/ (.+)$/gm)].filter(([, file]) =>
    files.includes(file as string),
  );
  for (const [at, { 1: file, index: start }] of headings.entries()) {
    if (file !== SOURCE) continue;
    const linesBefore = script.slice(0, start).split(/[\n\u2028\u2029]/).length - 1;
    yield { start, linesBefore, text: script.slice(start, headings[at + 1]?.index) };
  }
}
