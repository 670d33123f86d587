import type { ToolkilnError } from "#core";
import type { AgentToolsOptions } from "../tools/types.js";

export interface McpOptions extends AgentToolsOptions {
  /** Lets the connected agent write tools and propose them. A person still approves each one. */
  author?: boolean;
  /** Serves Streamable HTTP. Without it, the protocol has this process's stdin and stdout. */
  http?: HttpOptions;
}

/** The command line's own: `advise` gives a sentence to add to an error that the agent is shown. */
export interface AdvisedOptions extends McpOptions {
  advise?: Advise;
  /** The address at which a person can review a draft. A prompt then has it in place of the source. */
  linkTo?: (draftId: string) => string;
}

export interface HttpOptions {
  /** 0 takes any free port. */
  port: number;
  /** Default: `127.0.0.1`. Any address beyond loopback needs a token. */
  host?: string;
  /** What clients must send as `Authorization: Bearer …`. Default: `$TOOLKILN_MCP_TOKEN`. */
  token?: string;
}

/** A server that is running. */
export interface McpService {
  /** Where clients connect, under `http`. */
  url?: string;
  /** Resolves when the server has stopped: after `close()`, or when a stdio client leaves. */
  closed: Promise<void>;
  /** Aborts the calls in flight, and stops. The toolbox stays open. */
  close(): Promise<void>;
}

/** What a person can do about an error, in the terms of whatever started the server. */
export type Advise = (error: ToolkilnError) => string | undefined;
