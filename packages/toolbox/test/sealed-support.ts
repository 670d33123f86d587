import { okValue } from "../../../test/support/toolbox.js";

const IMPORTS = {
  "std:fs": "glob list move readFile remove stat writeFile writeFiles",
  "std:shell": "exec",
  "std:env": "env secret",
  "std:llm": "embed llm",
  "std:tools": "call",
};

/** A tool whose `run` has this body, and imports what the body mentions. */
export function tool(permissions, body, request = "{}") {
  const imports = Object.entries(IMPORTS).flatMap(([module, names]) => {
    const used = names.split(" ").filter((name) => new RegExp(`(?<![\\w.])${name}[(<]`).test(body));
    return used.length > 0 ? `import { ${used} } from "${module}";` : [];
  });
  return `${imports.join(" ")}
export const permissions = ${JSON.stringify(permissions)};
export type Request = ${request};
export async function run(request: Request): Promise<unknown> {
${body}
}
`;
}

/** The result of one case, whether it passes or fails. */
export async function resultOf(box, source, one, options = {}) {
  const examples = [
    { request: {}, given: {}, ...(!("throws" in one) && { expected: null }), ...one },
  ];
  const checked = await box.checkTool({ source, examples, ...options });
  const failed = !checked.ok && checked.error.code === "tests_failed";
  const [result] = (failed ? checked.error.details.report : okValue(checked).tests).cases;
  return { ...result, message: failed ? checked.error.message : undefined };
}
