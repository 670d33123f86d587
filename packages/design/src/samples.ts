import { isUtf8 } from "node:buffer";
import { readFile, stat } from "node:fs/promises";
import { basename, isAbsolute, relative, resolve, sep } from "node:path";
import { badArgument, cutText, Failure, formatBytes, invalidArgument, MAX, messageOf } from "#core";
import { expandPath } from "#system";
import type { Host } from "#toolbox";
import type { Sample } from "./state.js";

const MOST_SAMPLES = 5;
const START = { characters: 2000, lines: 30 };

/** Reads the files that a caller names, before anything is paid for. */
export async function parseSamples(host: Host, given: unknown = []): Promise<Sample[]> {
  const isPath = (path: unknown): boolean => typeof path === "string" && path !== "";
  if (!Array.isArray(given) || given.length > MOST_SAMPLES || !given.every(isPath))
    throw invalidArgument("samples", `a list of at most ${MOST_SAMPLES} paths`, given);
  const workspace = expandPath(host.options.workspace ?? ".");

  return Promise.all(
    given.map(async (path: string) => {
      const file = path.startsWith("~") ? expandPath(path) : resolve(workspace, path);
      const inside = relative(workspace, file).split(sep);
      const outside = inside[0] === ".." || isAbsolute(inside.join(sep));
      const name = outside ? basename(file) : inside.join("/");
      return { file, name, ...describe(await readSample(file)) };
    }),
  );
}

export async function readSample(file: string): Promise<Buffer> {
  const refuse = (thrown: unknown): never => {
    throw badArgument("samples", `The sample ${file} cannot be read (${messageOf(thrown)}).`);
  };
  const stats = await stat(file).catch(refuse);
  if (!stats.isFile()) refuse("it is not an ordinary file");
  if (stats.size <= MAX.payloadBytes) return readFile(file).catch(refuse);
  const message = `The sample ${file} is over the limit of ${formatBytes(MAX.payloadBytes)}. Give a part of it.`;
  throw new Failure("too_large", message, { what: "samples", limit: MAX.payloadBytes });
}

function describe(bytes: Buffer): Pick<Sample, "start" | "facts"> {
  const head = bytes.subarray(0, 4 * START.characters);
  const text = head.toString();
  const lines = cutText(text, START.characters).split("\n").slice(0, START.lines);
  const binary = head.includes(0);
  const facts = [
    formatBytes(bytes.length),
    !isUtf8(bytes) && "not UTF-8, so it must be read as bytes",
    binary && "it has NUL bytes, so its start is shown in hex",
    text.startsWith("\uFEFF") && "starts with a byte order mark",
    !binary && text.includes("\r\n") && "CRLF line ends",
  ];
  const start = binary ? head.toString("hex", 0, 128) : lines.join("\n");
  return { start, facts: facts.filter((fact) => fact !== false) };
}
