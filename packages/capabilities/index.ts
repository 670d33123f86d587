export { createEffects, type Effects } from "./src/effects.js";
export { contains } from "./src/files/boundary/paths.js";
export type { Grant } from "./src/grant.js";
export { addedPermissions, permissionsBeyond } from "./src/permissions/compare.js";
export { describePermissions } from "./src/permissions/describe.js";
export { isReadOnly } from "./src/permissions/traits.js";
export { SealedWorld } from "./src/sealed/world.js";
