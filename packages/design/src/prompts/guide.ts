/** How a tool is written: for our own author, and for agents that write tools themselves. */
export async function authoringGuide(): Promise<string> {
  const { stdReference } = await import("#compiler");
  return `A tool is one TypeScript file, impl.ts, which is checked with \`strict\` and runs in a sandbox.

- Export the type \`Request\`, and a function \`run(request: Request)\`, sync or async.
- Give \`run\` a return type, and a doc comment that tells a caller what the tool does and returns.
- Requests and results are JSON: no Map, Set, Date, BigInt, NaN or Infinity.
- A request has already been checked against its type. For one that makes no sense all the same,
  throw an Error that says what is wrong.
- There is no Node, DOM, \`process\` or \`require\`, and no top-level await. Import only the std: modules
  below, and npm packages that you are told are installed.
- Plain computation needs no permission. For anything else, export \`permissions\` as a literal that
  asks for the least that will do. A person will read it, and the code, before the tool is saved.
- Never put a key or password in the code: use \`secret()\`.
- Do not use \`any\`, \`@ts-ignore\` or \`@ts-nocheck\`.

${stdReference()}`;
}
