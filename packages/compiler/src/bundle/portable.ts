import { unescape as unescapeUrl } from "node:querystring";

const FILE_COMMENT = /(?<=^\/\/ ).+/;
const MODULE_KEY = /(?<=^ {2})".+"(?=\()/;
/** The first number of each segment of a line's mappings: its column in the bundle. */
const COLUMNS = /(?<=^|,)[g-z\d+/]*[A-Za-f]/g;

/** esbuild names each file by its path from the toolbox, in a comment and in the key of a wrapped module. */
export function portableCode(code: string, names: Map<string, string>): string {
  const keys = keysOf(names);
  const renamed = linesOf(code).map((line) =>
    line
      .replace(FILE_COMMENT, (file) => names.get(file) ?? file)
      .replace(MODULE_KEY, (key) => keys.get(key) ?? key),
  );
  return renamed.join("");
}

/** Joins esbuild's code and source map into bundle.js, with `names` in place of paths in both. */
export function portableBundle(code: string, mapText: string, names: Map<string, string>): string {
  const map: { sources: string[]; mappings: string } = JSON.parse(mapText);
  const [keys, lines] = [keysOf(names), linesOf(code)];
  // The columns on a key's line tell how long the path was. Nothing runs there, so they become 0.
  const mappings = map.mappings.split(";").map((segments, index) => {
    const key = MODULE_KEY.exec(lines[index] ?? "")?.[0];
    return key && keys.has(key) ? segments.replace(COLUMNS, "A") : segments;
  });
  const sources = map.sources.map((url) => names.get(url) ?? names.get(unescapeUrl(url)) ?? url);
  const json = JSON.stringify({ ...map, sources, mappings: mappings.join(";") });
  const url = `data:application/json;base64,${Buffer.from(json).toString("base64")}`;
  return `${portableCode(code, names)}//# sourceMappingURL=${url}\n`;
}

function keysOf(names: Map<string, string>): Map<string, string> {
  return new Map([...names].map(([from, to]) => [JSON.stringify(from), JSON.stringify(to)]));
}

function linesOf(code: string): string[] {
  return code.split(/(?<=[\n\u2028\u2029])/);
}
