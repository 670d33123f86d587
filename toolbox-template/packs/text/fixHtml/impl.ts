import { type ParserError, parse, parseFragment, serialize } from "parse5";

export type Request = {
  /**
   * A fragment of HTML, or a whole page.
   * @maxLength 2000000
   */
  html: string;
};

type Result = {
  html: string;
  /** Says what was dropped, if the text ended in the middle of a tag. */
  note?: string;
};

/**
 * Repairs HTML as a browser would: closes tags that were left open, reorders those that overlap,
 * drops stray end tags and quotes attributes. A fragment stays a fragment. It is no sanitizer:
 * scripts are kept. It is not for XML or JSX. To fetch a page, use readUrl.
 *
 * Example: { "html": "<p><b><i>Hello</b></i> world" }
 */
export function run({ html }: Request): Result {
  const source = html.replace(/^\uFEFF/, "");
  let note: string | undefined;
  const onParseError = ({ code }: ParserError): void => {
    if (code !== "eof-in-tag") return;
    note = "The text ended inside a tag, which was dropped. If its < was text, write it as &lt;.";
  };
  const tree = (isPage(source) ? parse : parseFragment)(source, { onParseError });
  return { html: serialize(tree), note };
}

/** Whether it has any of the tags that a fragment would lose. */
function isPage(source: string): boolean {
  return /<(!doctype|html|head|body)[\s>]/i.test(source.replace(/<!--.*?(-->|$)/gs, ""));
}
