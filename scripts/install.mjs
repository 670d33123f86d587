// Lets `npm start` and `npm test` work in a fresh clone. Which releases npm picks depends on the
// Node version, so an install made under another one is thrown away.
import { execSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";

const stampFile = "node_modules/.toolkiln-install";
const manifest = createHash("sha256").update(readFileSync("package.json")).digest("hex");
const stamp = `${process.versions.modules} ${manifest}`;
const installed = existsSync(stampFile) ? readFileSync(stampFile, "utf8") : undefined;

if (installed !== stamp) {
  if (installed && !installed.startsWith(`${process.versions.modules} `)) {
    rmSync("node_modules", { recursive: true });
  }
  if (process.versions.node.startsWith("20.")) {
    console.error("Installing. On Node 20 isolated-vm is compiled, which takes a few minutes.");
  }
  execSync("npm install --include=dev", {
    stdio: "inherit",
    env: { JOBS: "max", ...process.env },
  });
  writeFileSync(stampFile, stamp);
}
