import {
  type CallSchemas,
  checkFailed,
  declareRecursive,
  isFailure,
  type JsonSchema,
  type Limits,
  type Manifest,
  own,
  type SharedSources,
  typeText,
} from "#core";
import { type Compiler, parse, type Unit } from "../program/compiler.js";
import {
  checkParameters,
  findExport,
  findRequest,
  findRun,
  type RunFunction,
} from "../program/exports.js";
import { Faults } from "../program/faults.js";
import { unify } from "../schema/same-type.js";
import { NO_FIELDS, schemaOf } from "../schema/schema.js";
import { checkEffects } from "./effects.js";
import { checkImports, checkImportsTyped, type PackageImport } from "./imports.js";
import { type Declared, PERMISSIONS_FORM, readPermissions } from "./permissions.js";
import { requestSchemaOf } from "./request-text.js";
import { checkDirectives, checkRunnable } from "./rules.js";
import { findUses } from "./uses.js";

export interface ToolJob {
  source: string;
  shared: SharedSources;
  request?: string;
  packageRoot: string;
  calls: Record<string, CallSchemas>;
  flatCalls: boolean;
  flatTypes: boolean;
}

/** What the check can tell by itself, and the imports that the bundle must follow. */
export interface CheckedTool
  extends Omit<Manifest, keyof Limits | "purpose" | "reach" | "packages" | "calls"> {
  random: boolean;
  imports: PackageImport[];
}

/** Everything that can be known of a tool from its source. Throws `check_failed`. */
export function checkTool(compiler: Compiler, job: ToolJob): CheckedTool {
  try {
    return checkSource(compiler, job);
  } catch (thrown) {
    // A fault in the request's type is the first to mend, as the source may only have copied it.
    if (job.request !== undefined && isFailure(thrown, "check_failed"))
      requestSchemaOf(compiler, job.request);
    throw thrown;
  }
}

function checkSource(compiler: Compiler, job: ToolJob): CheckedTool {
  const file = parse(job.source);
  const shared = Object.entries(job.shared).map(([name, text]) => parse(text, name));
  const ownFiles = [file, ...shared];
  const faults = new Faults(file, 0, shared);
  for (const one of ownFiles) checkDirectives(one, faults);
  // Before there is a program, which would read the files that a directive names.
  faults.throwIfAny();

  const imports = ownFiles.flatMap((one) => checkImports(one, job, faults));
  const packages = { root: job.packageRoot, specifiers: imports.map(({ specifier }) => specifier) };
  const unit = compiler.load(file, {
    calls: job.calls,
    flatCalls: job.flatCalls,
    shared,
    packages,
  });
  faults.addSyntaxErrors(unit);
  faults.throwIfAny();

  const typeErrors = ownFiles.flatMap((one) => unit.program.getSemanticDiagnostics(one));
  checkImportsTyped(unit, job.packageRoot, typeErrors, faults);
  for (const one of ownFiles) checkRunnable(one, faults);
  const { permissions } = checkPermissions(unit, job.calls, faults);
  const uses = findUses(unit, faults);
  const effects = permissions ? checkEffects(uses, permissions, unit.checker, faults) : [];
  const request = findRequest(unit);
  const run = findRun(unit, faults);
  if (run) checkParameters(run, request, unit, faults);
  faults.addTypeErrors(typeErrors);
  if (!run || !permissions) throw checkFailed(faults.list());
  faults.throwIfAny();

  const written = request ? schemaOf("request", request, unit, faults) : NO_FIELDS;
  const resultSchema = schemaOf("result", run.result, unit, faults);
  faults.throwIfAny();
  // Text that was read from this very source adds nothing, so a rebuild gives the same schema.
  const writtenText = typeText(written);
  const { request: asked = writtenText } = job;
  const requestSchema =
    asked === writtenText ? written : unify(written, requestSchemaOf(compiler, asked));
  if (!requestSchema) {
    const mismatch = `Request is ${typeText(written, { compact: true })}, which is not the type that was asked for`;
    faults.add(request?.node, `${mismatch}. Write: export type Request = ${job.request}`);
    throw checkFailed(faults.list());
  }
  return {
    request: asked,
    requestSchema,
    resultSchema,
    signature: signatureOf(run, requestSchema, resultSchema, job.flatTypes),
    ...(run.docstring ? { docstring: run.docstring } : {}),
    effects,
    permissions,
    random: uses.random,
    imports,
  };
}

function checkPermissions(unit: Unit, calls: ToolJob["calls"], faults: Faults): Declared {
  const declared = readPermissions(unit.file, faults);
  const exported = findExport(unit, "permissions");
  if (exported && !declared.node) {
    faults.add(exported.valueDeclaration, PERMISSIONS_FORM);
    return {};
  }
  const unknown = declared.permissions?.tools?.filter((name) => !own(calls, name)) ?? [];
  if (unknown.length > 0) {
    const lack = `permissions.tools names ${unknown.join(", ")}, but there is no such tool`;
    faults.add(declared.node, `${lack}. Mend the name, or save that tool first.`);
  }
  return declared;
}

/** One line. A type that recurs is given by name, and declared after the function. */
function signatureOf(
  run: RunFunction,
  requestSchema: JsonSchema,
  resultSchema: JsonSchema,
  flat: boolean,
): string {
  const declarations: string[] = [];
  const spell = (name: string, schema: JsonSchema): string => {
    const declared = !flat && declareRecursive(name, schema, { compact: true });
    if (!declared) return typeText(schema, { compact: true });
    declarations.push(declared);
    return name;
  };
  const [request, result] = [spell("Request", requestSchema), spell("Result", resultSchema)];
  const line = `run(request: ${request}): ${run.async ? `Promise<${result}>` : result}`;
  return declarations.length > 0 ? `${line}; ${declarations.join(" ")}` : line;
}
