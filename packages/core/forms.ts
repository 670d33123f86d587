// The part of core that is typed with zod. It has a door of its own, so that no public declaration
// leads to zod's, which a program's own TypeScript may be too old for.
export { fitting, parseAs, recordOf, wholeNumber } from "./src/forms/parse.js";
export { PERMISSIONS, parsePermissions } from "./src/forms/permissions.js";
export { DOLLARS, LIMITS, PAUSE } from "./src/forms/records.js";
