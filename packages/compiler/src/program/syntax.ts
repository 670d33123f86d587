import ts from "typescript";

/** Visits the nodes below `root` in order, and the children of each unless `visit` says "skip". */
export function walk(root: ts.Node, visit: (node: ts.Node) => "skip" | undefined): void {
  // With no recursion, since a long chain of `+` or of calls is a very deep tree.
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (node !== root && visit(node) === "skip") continue;
    const children: ts.Node[] = [];
    node.forEachChild((child) => void children.push(child));
    for (const child of children.reverse()) pending.push(child);
  }
}

export function findAll<T extends ts.Node>(root: ts.Node, test: (node: ts.Node) => node is T): T[] {
  const found: T[] = [];
  walk(root, (node) => void (test(node) && found.push(node)));
  return found;
}

/** The text of the JSDoc comment before a node. TypeScript itself misses one on the same line. */
export function docComment(node: ts.Node): string | undefined {
  const { text } = node.getSourceFile();
  const sameLine = (ts.getTrailingCommentRanges(text, node.pos) ?? []).filter(
    // One that ends the line of an earlier member is about that member.
    ({ end }) => text[node.pos - 1] === "{" || !text.slice(end, node.getStart()).includes("\n"),
  );
  return [...sameLine, ...(ts.getLeadingCommentRanges(text, node.pos) ?? [])]
    .map(({ pos, end }) => text.slice(pos, end))
    .findLast((comment) => comment.startsWith("/**"))
    ?.slice(3, -2)
    .replace(/^[ \t]*\* ?/gm, "")
    .trim();
}

export function resolveAlias(symbol: ts.Symbol, checker: ts.TypeChecker): ts.Symbol {
  return symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
}
