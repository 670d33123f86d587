export type * from "./src/wire.js";
