import { isReadOnly } from "#capabilities";
import { Failure, type JsonSchema, own, parseName } from "#core";
import type { Host } from "#toolbox";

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
export async function loadTool(host: Host, name: string): Promise<BatchTool> {
  const external = own(host.options.external, parseName(name));
  if (external)
    return { name, requestSchema: external.requestSchema, canChange: !external.readOnly };

  const { digest, requestSchema, effects, permissions, reach } = (await host.store.tools.load(name))
    .meta;
  if (effects.length > 0 && !(await host.approves(name, digest))) {
    const message = `${name} has effects (${effects.join(", ")}) and is not approved here. Review and approve it.`;
    throw new Failure("denied", message, { reason: "not approved", name });
  }
  const canChange = [{ permissions, external: false }, ...Object.values(reach)].some((one) =>
    one.external ? !one.permissions.readOnly : !isReadOnly(one.permissions),
  );
  return { name, digest, requestSchema, canChange };
}
