import { excerpt, Failure, type JsonSchema, own, similarNames, unwrap } from "#core";
import { type CatalogEntry, misspeltKeys, type RunOutcome } from "#toolbox";
import { bound, readOnly as changeNothing, type Toolbox } from "#toolkiln";
import { inputSchemaFor, requestFrom } from "../schema/input.js";
import { plainSchema } from "../schema/plain.js";
import { CALL_KEYS, type CallOptions, type ToolDefinition } from "./types.js";

/** The tools that an agent may reach during one call. Nothing is remembered between calls. */
export class Catalog {
  readonly #options: CallOptions;

  constructor(
    private readonly toolbox: Toolbox,
    private readonly readOnly: boolean,
    given: CallOptions = {},
  ) {
    misspeltKeys(given, CALL_KEYS);
    this.#options = Object.fromEntries(CALL_KEYS.map((key) => [key, given[key]]));
    if (readOnly) this.#options.onInterrupt = [changeNothing, given.onInterrupt ?? []].flat();
  }

  async entries(): Promise<CatalogEntry[]> {
    return this.#offered(unwrap(await bound(this.toolbox).readCatalog(this.#options)));
  }

  async search(query: string): Promise<CatalogEntry[]> {
    const options = { ...this.#options, limit: Number.MAX_SAFE_INTEGER };
    return this.#offered(unwrap(await bound(this.toolbox).searchCatalog(query, options)));
  }

  async find(name: string): Promise<CatalogEntry> {
    const entries = await this.entries();
    const found = entries.find((entry) => entry.name === name);
    if (found) return found;
    const similar = similarNames(
      name,
      entries.map((entry) => entry.name),
    );
    const hint = similar.length > 0 ? ` Did you mean ${similar.join(" or ")}?` : "";
    const message = `No tool named ${excerpt(name)} is on offer.${hint}`;
    throw new Failure("not_found", message, { name, similar });
  }

  async run(name: string, args: unknown): Promise<RunOutcome> {
    const schema = (await this.#lookUpSchema(name)) ?? (await this.find(name)).requestSchema;
    return this.toolbox.runTool(name, requestFrom(args, schema), this.#options);
  }

  runCode(source: string): Promise<RunOutcome> {
    return bound(this.toolbox).runCode(source, this.#options);
  }

  /** Spares a call the reading of every other tool, unless the catalog has to say if it is offered. */
  async #lookUpSchema(name: string): Promise<JsonSchema | undefined> {
    if (this.readOnly) return undefined;
    const external = await bound(this.toolbox).call(async ({ external }) => own(external, name));
    if (external) return external.requestSchema;
    const saved = await this.toolbox.getTool(name, this.#options);
    return saved.ok ? saved.value.meta.requestSchema : undefined;
  }

  #offered(entries: CatalogEntry[]): CatalogEntry[] {
    return entries.filter((entry) => entry.readOnly || !this.readOnly);
  }
}

export function definitionOf(
  tool: Pick<CatalogEntry, "name" | "description" | "requestSchema" | "resultSchema" | "readOnly">,
): ToolDefinition {
  const { name, description, requestSchema, resultSchema, readOnly } = tool;
  return {
    name,
    description,
    inputSchema: inputSchemaFor(requestSchema),
    ...(resultSchema && { outputSchema: plainSchema(resultSchema) }),
    readOnly,
  };
}
