import { unescape as unescapeUrl } from "node:querystring";

const FILE_COMMENT = /(?<=^\/\/ ).+/;
const MODULE_KEY = /(?<=^ {2})".+"(?=\()/;
/** The first number of each segment of a line's mappings: its column in the bundle. */
const COLUMNS = /(?<=^|,)[g-z\d+/]*[A-Za-f]/g;

/**
 * Joins esbuild's code and source map into bundle.js. It names each file by its path from the
 * toolbox, in a comment, in the key of a wrapped module, and in the map; `names` replaces those.
 */
export function portableBundle(code: string, mapText: string, names: Map<string, string>): string {
  const map: { sources: string[]; mappings: string } = JSON.parse(mapText);
  const keys = new Map([...names].map(([from, to]) => [JSON.stringify(from), JSON.stringify(to)]));
  const lines = code.split(/(?<=[\n\u2028\u2029])/);

  // The columns on a key's line tell how long the path was. Nothing runs there, so they become 0.
  const mappings = map.mappings.split(";").map((segments, index) => {
    const key = MODULE_KEY.exec(lines[index] ?? "")?.[0];
    return key && keys.has(key) ? segments.replace(COLUMNS, "A") : segments;
  });
  const sources = map.sources.map((url) => names.get(url) ?? names.get(unescapeUrl(url)) ?? url);
  const renamed = lines.map((line) =>
    line
      .replace(FILE_COMMENT, (file) => names.get(file) ?? file)
      .replace(MODULE_KEY, (key) => keys.get(key) ?? key),
  );
  const json = JSON.stringify({ ...map, sources, mappings: mappings.join(";") });
  const url = `data:application/json;base64,${Buffer.from(json).toString("base64")}`;
  return `${renamed.join("")}//# sourceMappingURL=${url}\n`;
}
