import { Failure, type JsonSchema, own, parseName } from "#core";
import { changesNothing, type Host, loadGranted } from "#toolbox";

/** The tool as it was when the batch began. */
export interface BatchTool {
  name: string;
  /** An external tool has none. */
  digest?: string;
  requestSchema: JsonSchema;
  /** Whether running a row twice could do something twice. */
  canChange: boolean;
}

/** Throws what would otherwise be the error of every row. */
export async function loadTool(host: Host, name: string, wanted?: string): Promise<BatchTool> {
  const external = own(host.options.external, parseName(name));
  if (external)
    return { name, requestSchema: external.requestSchema, canChange: !external.readOnly };

  const { digest, requestSchema, permissions, reach } = (await loadGranted(host, name)).tool.meta;
  if (wanted !== undefined && wanted !== digest) {
    const message = `${name} has the digest ${digest}, and not ${wanted}, so no row was run.`;
    throw new Failure("denied", message, { reason: "digest" });
  }
  const canChange = ![{ permissions }, ...Object.values(reach)].every(changesNothing);
  return { name, digest, requestSchema, canChange };
}
