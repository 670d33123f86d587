import { SHARED_FOLDER } from "#core";

/** The file of the shared module that an import names, if it names one. */
export function sharedFileOf(specifier: string): string | undefined {
  const name = /^#shared\/([\w-]+)$/.exec(specifier)?.[1];
  return name && `${SHARED_FOLDER}/${name}.ts`;
}
