import { WEB_GLOBALS } from "../guest/more-globals.js";

/** One of those globals, or a way to come by one without naming it. */
const NAMES_WEB = new RegExp(
  `\\b(?:${Object.values(WEB_GLOBALS).flat().join("|")}|globalThis|self|eval|Function)\\b`,
);

/** A method that this Node's V8 may lack. Iterators' share their names with arrays', so it looks for what makes one. */
const NAMES_NEWER =
  /\b(?:groupBy|withResolvers|fromAsync|union|intersection|(?:symmetricD|d)ifference|is\w+setOf|isDisjointFrom|[Ii]terator|keys|values|entries|matchAll|yield)\b|function\s*\*|\.try\b|\btry["'`:]/;

/** The libraries that run before a bundle, as its text may need what they add. */
export function preludesFor(code: string): string[] {
  return [
    ...(NAMES_WEB.test(code) && !hasPackagesInOneScope(code) ? ["web"] : []),
    ...(!("try" in Promise) && NAMES_NEWER.test(code) ? ["polyfills"] : []),
  ];
}

/**
 * A bundle of the first layout was approved with the basic globals alone. Its packages could take
 * other paths if they found more.
 */
function hasPackagesInOneScope(code: string): boolean {
  const firstPackage = code.indexOf("\n// node_modules/");
  return firstPackage >= 0 && firstPackage < code.indexOf("\n// impl.ts\n");
}
