// A door that leads to a few kilobytes, so that a command can start a worker before it loads.
export { launchEarly } from "./src/pool/launch.js";
