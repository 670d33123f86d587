import { Failure, formatPath, invalidArgument, isRecord } from "#core";

/** How to reach another MCP server: an entry of the usual `mcpServers` record. */
export type BridgedServer = {
  /** What its tools' names start with. Default: the server's name and `_`. */
  prefix?: string;
  disabled?: boolean;
} & (
  | {
      /** A program that speaks MCP over stdio. No shell reads it. */
      command: string;
      args?: string[];
      /** It gets these, and of this process's variables only PATH, HOME and the like. */
      env?: Record<string, string>;
      cwd?: string;
    }
  | {
      /** A Streamable HTTP endpoint. */
      url: string;
      headers?: Record<string, string>;
    }
);

const isText = (value: unknown): value is string =>
  typeof value === "string" && !value.includes("\0");
const isTexts = (value: unknown): boolean => isRecord(value) && Object.values(value).every(isText);

const FORMS: [field: string, wanted: string, fits: (value: unknown) => boolean][] = [
  ["command", "the name or path of a program", (value) => isText(value) && value !== ""],
  ["args", "a list of texts", (value) => Array.isArray(value) && value.every(isText)],
  ["env", "a record of texts", isTexts],
  ["cwd", "the path of a folder", isText],
  ["url", "an http or https URL with no password in it", isEndpoint],
  ["headers", "a record of HTTP headers, each one line of ASCII", areHeaders],
  ["prefix", "text", isText],
  ["disabled", "true or false", (value) => typeof value === "boolean"],
  ["type", 'stdio or Streamable HTTP, as "sse" is not supported', (value) => value !== "sse"],
];

/** The servers that are switched on. Fields that only some client knows are let be. */
export function parseServers(servers: unknown): [name: string, server: BridgedServer][] {
  if (!isRecord(servers))
    throw invalidArgument("mcpServers", "a record of servers", typeof servers);
  return Object.entries(servers)
    .filter(([, server]) => !(isRecord(server) && server.disabled === true))
    .map(([name, server]) => [name, parseServer(name, server)]);
}

function parseServer(name: string, given: unknown): BridgedServer {
  // No value is quoted, as any of them may hold a key.
  const refuse = (steps: string[], wanted: string): Failure => {
    const argument = formatPath("mcpServers", steps);
    return new Failure("invalid_argument", `${argument} must be ${wanted}.`, { argument });
  };
  const fields = Object.entries(isRecord(given) ? given : {});
  const server = Object.fromEntries(fields.filter(([, value]) => value !== undefined));
  if ("command" in server === "url" in server)
    throw refuse([name], "an object with either a command or a url");
  for (const [field, wanted, fits] of FORMS) {
    if (field in server && !fits(server[field])) throw refuse([name, field], wanted);
  }
  return server as BridgedServer;
}

function isEndpoint(value: unknown): boolean {
  if (!isText(value) || !URL.canParse(value)) return false;
  const { protocol, username, password } = new URL(value);
  return /^https?:$/.test(protocol) && !username && !password;
}

function areHeaders(value: unknown): boolean {
  const isHeader = ([name, text]: [string, unknown]): boolean =>
    /^[\w!#$%&'*+.^`|~-]+$/.test(name) && isText(text) && /^[\t -~]*$/.test(text);
  return isRecord(value) && Object.entries(value).every(isHeader);
}
