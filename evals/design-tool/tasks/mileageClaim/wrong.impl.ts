export type Request = { km: number };

// Wrong: guesses a common rate.
export function run({ km }: Request): number {
  return 30 * km;
}
