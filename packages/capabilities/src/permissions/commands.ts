/** Whether an `exec` entry, such as `"git log"`, covers a program and its arguments. */
export function coversCommand(entry: string, command: readonly string[]): boolean {
  return entry === "*" || entry.split(" ").every((word, index) => word === command[index]);
}
