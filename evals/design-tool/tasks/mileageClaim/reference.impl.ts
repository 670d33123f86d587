export type Request = { km: number };

export function run({ km }: Request): number {
  return 37 * Math.min(km, 100) + 22 * Math.max(km - 100, 0);
}
