import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, vi } from "vitest";
import { served } from "./support.js";

let described;

async function describedAt(url) {
  const headers = { authorization: "Bearer viewer" };
  const document = await (await fetch(`${url}/api/openapi.json`, { headers })).json();
  const operations = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({
      ...operation,
      name: `${method.toUpperCase()} ${path}`,
      pointer: `api#/paths/${encodeURIComponent(path.replaceAll("/", "~1"))}/${method}`,
    })),
  );
  return { document, operations, ajv: new Ajv2020({ strict: false }).addSchema(document, "api") };
}

/** A served toolbox, and `ask`, which holds each answer to the server's own OpenAPI description. */
export async function api(options = {}) {
  const server = await served(options);
  described ??= await describedAt(server.url);
  const { document, operations, ajv } = described;
  const succeeded = new Set();

  async function ask(line, body?, { as = "reviewer", headers = {} } = {}) {
    const [method, path] = line.split(" ");
    const response = await fetch(`${server.url}/api${path}`, {
      method,
      headers: { ...(as && { authorization: `Bearer ${as}` }), ...headers },
      body: typeof body === "string" || body instanceof Uint8Array ? body : JSON.stringify(body),
    });
    const { status } = response;
    const answer = await response.json();
    const { name, pointer, responses } = operations.find(({ name }) =>
      new RegExp(`^${name.replace(/{\w+}/, "[^/]+")}(\\?|$)`).test(line),
    );
    const schema = `${pointer}/responses/${status in responses ? status : "default"}/content/application~1json/schema`;
    expect(ajv.validate(schema, answer) || ajv.errors, name).toBe(true);
    if (status < 300) succeeded.add(name);
    return { status, ...answer };
  }

  const value = async (...args) => {
    const answer = await ask(...args);
    expect(answer.error).toBeUndefined();
    return answer.value;
  };
  /** The job, once it has ended or has something to ask. */
  const rested = ({ id }) =>
    vi.waitUntil(
      async () => {
        const job = await value(`GET /jobs/${id}`);
        return (job.end || job.ask) && job;
      },
      { timeout: 120_000 },
    );
  return { ...server, ask, value, rested, document, operations, succeeded };
}
