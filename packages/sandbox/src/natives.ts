/** What the worker computes for guest libraries: strings in, a string out, and no I/O. */
export const NATIVES: Record<string, (...args: string[]) => string> = {};
