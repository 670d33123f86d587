export type Request = { title: string };

export function run({ title }: Request): string {
  const plain = title
    .normalize("NFD")
    .replace(/\p{M}|'/gu, "")
    .toLowerCase();
  return (plain.match(/[a-z0-9]+/g) ?? []).join("-");
}
