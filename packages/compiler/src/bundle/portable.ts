import { unescape as unescapeUrl } from "node:querystring";

/**
 * Joins esbuild's code and source map into bundle.js. It names each file by its path from the
 * toolbox, in a comment, in the key of a wrapped module, and in the map; `names` replaces those.
 */
export function portableBundle(code: string, mapText: string, names: Map<string, string>): string {
  const quoted = new Map(
    [...names].map(([from, to]) => [JSON.stringify(from), JSON.stringify(to)]),
  );
  const renamed = code
    .replace(/(?<=^\/\/ ).+/gm, (file) => names.get(file) ?? file)
    .replace(/(?<=^ {2})".+"(?=\()/gm, (key) => quoted.get(key) ?? key);
  const { version, sources, names: identifiers, mappings } = JSON.parse(mapText);
  const map = JSON.stringify({
    version,
    sources: sources.map((url: string) => names.get(url) ?? names.get(unescapeUrl(url)) ?? url),
    names: identifiers,
    mappings,
  });
  const url = `data:application/json;base64,${Buffer.from(map).toString("base64")}`;
  return `${renamed}//# sourceMappingURL=${url}\n`;
}
