// Builds the scripts that run inside an isolate, with their npm packages. See guest/bridge.ts.
import { basename } from "node:path";
import { build } from "esbuild";

/** Stand-ins for Node's modules that are a package's exports and no more, and so have no file. */
const STAND_INS = {
  assert: 'require("assert/build/assert.js")',
  buffer: 'require("buffer/index.js")',
  events: 'require("events/events.js")',
  os: 'require("os-browserify/browser.js")',
  path: 'require("path-browserify")',
  querystring: 'require("querystring-es3")',
  stream: 'require("readable-stream/lib/ours/browser.js")',
  "stream-promises": 'require("node:stream").promises',
  "stream-web": 'bridge.load("streams")',
  "string-decoder": 'require("string_decoder/lib/string_decoder.js")',
  zlib: 'require("browserify-zlib")',
};

const plugin = {
  name: "sandbox",
  setup({ onResolve, onLoad }) {
    // A run has one of each stand-in, so that there is one Buffer and one EventEmitter.
    const filter = /^(node:)?(assert|buffer|events|process|stream|string_decoder|util)\/?$/;
    onResolve({ filter }, ({ path }) => ({
      path: `node:${filter.exec(path)[2]}`,
      external: true,
    }));
    // It would fetch streams from Node, and the sandbox has its own.
    onLoad({ filter: /fetch-blob.streams\.cjs$/ }, () => ({ contents: "" }));
  },
};

export function buildGuestScripts(files, options) {
  const scripts = [
    ...files.map((file) => [
      basename(file, ".ts"),
      `import main from ${JSON.stringify(`./${file}`)};`,
    ]),
    ...Object.entries(STAND_INS).map(([name, value]) => [
      `node-${name}`,
      `const main = (bridge) => ${value};`,
    ]),
  ];
  return scripts.map(([name, main]) =>
    build({
      ...options,
      // Assigned by hand: esbuild would pass an export through built-ins that a tool can replace.
      banner: { js: "var script;" },
      stdin: { contents: `${main} script = { default: main };`, resolveDir: "." },
      outfile: `dist/guest/${name}.js`,
      // A build for browsers may lean on the very global that it is to provide.
      ...(name.startsWith("node-")
        ? { platform: "browser" }
        : { platform: "neutral", mainFields: ["module", "main"] }),
      target: "es2023",
      format: "iife",
      legalComments: "eof",
      define: {
        global: "globalThis",
        "process.env.NODE_DEBUG": '""',
        // core-js draws a number as it starts, which would shift those that the tool draws.
        ...(name.startsWith("polyfill-") && { "Math.random": "Number" }),
      },
      plugins: [plugin],
    }),
  );
}
