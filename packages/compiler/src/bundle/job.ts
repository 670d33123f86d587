import type { SharedSources } from "#core";
import type { PackageImport } from "../check/imports.js";

export interface BundleJob {
  source: string;
  wrapper: string;
  shared: SharedSources;
  imports: PackageImport[];
  packageRoot?: string;
}

export interface Bundled {
  bundle: string;
  /** The version of each package in it. */
  packages: Record<string, string>;
  /** What its author should know, though the bundle may well work. */
  notes: string[];
}
