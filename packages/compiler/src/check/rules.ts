import ts from "typescript";
import type { Faults } from "../program/faults.js";
import { walk } from "../program/syntax.js";

/** What the parser notes of a file's comments, and leaves out of its public types. */
interface Directives {
  commentDirectives?: { range: ts.TextRange }[];
  checkJsDirective?: ts.CheckJsDirective;
}

/** Refuses comments that switch the check off, or that bring other files into it. */
export function checkDirectives(file: ts.SourceFile & Directives, faults: Faults): void {
  const { commentDirectives = [], checkJsDirective } = file;
  for (const { range } of commentDirectives) {
    faults.add(
      [file, range.pos],
      "@ts-ignore and @ts-expect-error hide errors. Mend the error instead.",
    );
  }
  if (checkJsDirective?.enabled === false) {
    faults.add([file, checkJsDirective.pos], "@ts-nocheck hides errors. Mend them instead.");
  }
  for (const { pos, end } of ts.getLeadingCommentRanges(file.text, 0) ?? []) {
    if (!/^\/\/\/\s*</.test(file.text.slice(pos, end))) continue;
    faults.add([file, pos], "A tool takes no triple-slash directive. Remove this line.");
  }
}

/** Refuses syntax that typechecks as a module, but could not run as a bundle. */
export function checkRunnable(file: ts.SourceFile, faults: Faults): void {
  walk(file, (node) => {
    const fault = syntaxFault(node);
    if (fault) faults.add(node, fault);
    return undefined;
  });
}

function syntaxFault(node: ts.Node): string | undefined {
  if (ts.isMetaProperty(node) && node.keywordToken === ts.SyntaxKind.ImportKeyword) {
    return "A tool has no import.meta, since it does not run from a file. Remove it.";
  }
  if (ts.isCallExpression(node) && node.expression.kind === ts.SyntaxKind.ImportKeyword) {
    return "A tool cannot import() as it runs. Use an import statement at the top.";
  }
  const awaits = ts.isAwaitExpression(node) || (ts.isForOfStatement(node) && node.awaitModifier);
  if (awaits && !ts.findAncestor(node, ts.isFunctionLike)) {
    return "A tool cannot await at its top level. Move this inside run.";
  }
  if (ts.isRegularExpressionLiteral(node) && needsNewerNode(node.text)) {
    return "Not every supported Node takes inline flags, or a group name used twice, in a regular expression. Do without.";
  }
  return undefined;
}

function needsNewerNode(pattern: string): boolean {
  const bare = pattern.replace(/\\./g, "_").replace(/\[[^\]]*\]/g, "_");
  const names = bare.match(/\(\?<[^=!>]+>/g) ?? [];
  return /\(\?[ims-]+:/.test(bare) || new Set(names).size < names.length;
}
