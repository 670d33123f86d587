import { join } from "node:path";
import { invalidArgument, isRecord, parseJson } from "#core";
import { readText } from "./disk/read.js";

/** toolbox.json: what holds for everyone who uses a toolbox. */
export interface Settings {
  recordUse?: boolean;
}

/** A toolbox's settings. The file is optional, and fields that are not known are ignored. */
export async function readSettings(root: string): Promise<Settings> {
  const path = join(root, "toolbox.json");
  const text = readText(path);
  if (text === undefined) return {};
  const settings = parseJson(text, path);
  if (!isRecord(settings)) throw invalidArgument(path, "an object", settings);
  const { recordUse } = settings;
  if (recordUse === undefined) return {};
  if (typeof recordUse === "boolean") return { recordUse };
  throw invalidArgument(`recordUse in ${path}`, "true or false", recordUse);
}
