import { execFileSync } from "node:child_process";

/** Workers, guest libraries and the command line run from dist/, even under test. */
export default function build() {
  execFileSync(process.execPath, ["scripts/build.mjs"], { stdio: "inherit" });
}
