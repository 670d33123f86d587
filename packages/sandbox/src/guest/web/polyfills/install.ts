/** Gives `target` those of `members` that it lacks, hidden from enumeration as built-ins are. */
export function installMissing(target: object, members: object): void {
  for (const key of Reflect.ownKeys(members)) {
    if (Object.hasOwn(target, key)) continue;
    const value: unknown = Reflect.get(members, key);
    Object.defineProperty(target, key, { value, writable: true, configurable: true });
  }
}

export function requireFunction(callback: unknown): void {
  if (typeof callback !== "function") throw new TypeError(`${String(callback)} is not a function`);
}
