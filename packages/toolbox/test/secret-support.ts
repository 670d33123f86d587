import { save, testToolbox } from "../../../test/support/toolbox.js";

/** Each value holds this, which no escaping changes. */
export const MARK = "Zq7Xw9Kp";
export const VALUE = `${MARK}/+= &"é\\<`;

export function sourceOf(permissions, body) {
  return `
    import { secret, secretKey } from "std:env";
    import { writeFile } from "std:fs";
    import { exec } from "std:shell";
    export type Request = { url?: string; type?: string; text?: string; args?: string[] };
    export const permissions = ${JSON.stringify(permissions)};
    const bytes = (text = "") => new TextEncoder().encode(text);
    export async function run({ url = "", type = "", text = "", args = [] }: Request) { ${body} }`;
}

/** Permissions for the secret KEY, which may go to `hosts` and in `places`. */
export function opening(places, ...hosts) {
  return {
    ...(hosts.length > 0 && { net: hosts }),
    secrets: { KEY: hosts },
    ...(places.length > 0 && { secretsIn: { KEY: places } }),
  };
}

/** A toolbox with one tool, `probe`, whose `run` has this body. */
export async function probe(permissions, body, value = VALUE) {
  const events = [];
  const onEvent = (event) => events.push(event);
  const box = testToolbox({ record: "full", secrets: { KEY: value }, env: {}, onEvent });
  await save(box, "probe", sourceOf(permissions, body));
  return {
    box,
    events,
    run: (request = {}, options = {}) => box.runTool("probe", request, options),
    notes: () => events.flatMap(({ type, message }) => (type === "note" ? message : [])).join("\n"),
  };
}
