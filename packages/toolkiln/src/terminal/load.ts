export type Screens = typeof import("./screens.js");

export function loadScreens(): Promise<Screens> {
  return import("./screens.js");
}
