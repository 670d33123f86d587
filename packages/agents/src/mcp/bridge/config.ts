import * as z from "zod/mini";
import { badArgument, formatPath, invalidArgument, isRecord } from "#core";
import { fitting, recordOf } from "#core/forms";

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

function text(wanted: string, form = /^[^\0]*$/): z.ZodMiniType<string> {
  return fitting(wanted, (value) => typeof value === "string" && form.test(value));
}

const HEADERS = "a record of HTTP headers, each one line of ASCII";
const EITHER = "an object with either a command or a url";

/** Fields that only some client knows are let be. */
const SERVER = z
  .partial(
    z.looseObject(
      {
        command: text("the name or path of a program", /^[^\0]+$/),
        args: z.array(text("a list of texts"), "a list of texts"),
        env: recordOf("a record of texts", text("a record of texts")),
        cwd: text("the path of a folder"),
        url: fitting("an http or https URL with no password in it", isEndpoint),
        headers: recordOf(
          HEADERS,
          text(HEADERS, /^[\t -~]*$/),
          text(HEADERS, /^[\w!#$%&'*+.^`|~-]+$/),
        ),
        prefix: text("text"),
        disabled: z.boolean("true or false"),
        type: fitting(
          'stdio or Streamable HTTP, as "sse" is not supported',
          (type) => type !== "sse",
        ),
      },
      EITHER,
    ),
  )
  .check(z.refine(({ command, url }) => !command !== !url, EITHER));

/** The servers that are switched on. */
export function parseServers(servers: unknown): [name: string, server: BridgedServer][] {
  if (!isRecord(servers))
    throw invalidArgument("mcpServers", "a record of servers", typeof servers);
  return Object.entries(servers)
    .filter(([, server]) => !(isRecord(server) && server.disabled === true))
    .map(([name, server]) => [name, parseServer(name, server)]);
}

/** Unlike `parseAs`, it quotes nothing that a field holds, as any of that may be a key. */
function parseServer(name: string, given: unknown): BridgedServer {
  const { data = {}, error } = SERVER.safeParse(given);
  const issue = error?.issues[0];
  const fields = Object.entries(data).filter(([, value]) => value !== undefined);
  if (!issue) return Object.fromEntries(fields) as BridgedServer;
  const argument = formatPath("mcpServers", [name, ...issue.path.slice(0, 1).map(String)]);
  throw badArgument(argument, `${argument} must be ${issue.message}.`);
}

function isEndpoint(value: unknown): boolean {
  const url = typeof value === "string" && !value.includes("\0") ? URL.parse(value) : null;
  return url !== null && /^https?:$/.test(url.protocol) && !url.username && !url.password;
}
