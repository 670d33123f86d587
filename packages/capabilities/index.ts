export { createEffects, type Effects } from "./src/effects.js";
export { contains } from "./src/files/boundary/paths.js";
export type { Grant } from "./src/grant.js";
export { addedPermissions, permissionsBeyond } from "./src/permissions/compare.js";
export { describePermissions } from "./src/permissions/describe.js";
export { isReadOnly } from "./src/permissions/traits.js";
export { cutShort } from "./src/preview-text.js";
export { replyAsGiven } from "./src/sealed/given-reply.js";
export { bodyOf, contentOf } from "./src/sealed/patterns.js";

export { SealedWorld } from "./src/sealed/world.js";
export { lookUp } from "./src/secrets/lookup.js";
export { sealedPlaceholder } from "./src/secrets/vault.js";
export { summaryOf } from "./src/summary.js";
