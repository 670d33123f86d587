import { secret } from "std:env";
import { decodeHTMLStrict } from "entities/decode";

export type Request = {
  /**
   * What to search for. `"a phrase"`, `-word` and `site:example.com` work.
   * @minItems 1
   * @maxItems 10
   */
  queries: string[];
  /** Where to search. Default: web. */
  kind?: "web" | "news";
  /**
   * The most results for each query. Default: 5.
   * @minimum 1
   * @maximum 20
   * @integer
   */
  limit?: number;
  /**
   * Only pages from this day or later, as YYYY-MM-DD.
   * @format date
   */
  since?: string;
  /**
   * Only pages from this day or earlier, as YYYY-MM-DD.
   * @format date
   */
  until?: string;
};

type Hit = { title: string; url: string; snippet: string; date?: string };
type Search = {
  query: string;
  status: "ok" | "no_results" | "error";
  results: Hit[];
  error?: string;
};

type BraveHit = { title: string; url: string; description?: string; page_age?: string };
type BraveReply = {
  type?: string;
  web?: { results?: BraveHit[] };
  results?: BraveHit[];
  error?: { code?: string; detail?: string };
};

export const permissions = {
  net: ["api.search.brave.com"],
  secrets: { BRAVE_API_KEY: ["api.search.brave.com"] },
};

const API = "https://api.search.brave.com/res/v1";
/** Some plans allow one query a second, so the last of ten may have to wait ten turns. */
const MOST_TRIES = 12;

/**
 * Searches the web or the news with Brave Search. Send several wordings in one call: they run in
 * parallel, and each has its own status, ok, no_results or error. A result is a title, an address
 * and a snippet: read the page with readUrl before you rely on it.
 *
 * Example: { "queries": ["node 24 release notes"], "kind": "news", "since": "2025-05-01" }
 */
export function run({
  queries,
  kind = "web",
  limit = 5,
  since,
  until,
}: Request): Promise<Search[]> {
  const key = secret("BRAVE_API_KEY");
  const url = new URL(`${API}/${kind}/search?count=${limit}`);
  if (kind === "web") url.searchParams.set("result_filter", "web");
  if (since || until) url.searchParams.set("freshness", dateRange(since, until));

  return Promise.all(
    queries.map(async (query): Promise<Search> => {
      try {
        const results = (await search(url, query, key)).slice(0, limit).map(toHit);
        return { query, status: results.length > 0 ? "ok" : "no_results", results };
      } catch (thrown) {
        const { code, message } = thrown as Error & { code?: unknown };
        if (code === "denied") throw thrown;
        return { query, status: "error", results: [], error: message };
      }
    }),
  );
}

function dateRange(since = "1970-01-01", until?: string): string {
  // In some time zones it is tomorrow already.
  const last = until ?? new Date(Date.now() + 86_400_000).toISOString().slice(0, 10);
  if (since > last)
    throw new Error(`since is later than ${until ?? "today"}. Give an earlier day.`);
  return `${since}to${last}`;
}

async function search(base: URL, query: string, key: string): Promise<BraveHit[]> {
  if (!query.trim() || query.length > 400 || query.trim().split(/\s+/).length > 50) {
    throw new Error("Give a query of 1 to 50 words, and at most 400 characters.");
  }
  const url = new URL(base);
  url.searchParams.set("q", query);
  for (let tries = 1; ; tries++) {
    const reply = await fetch(url, {
      headers: { accept: "application/json", "x-subscription-token": key },
      signal: AbortSignal.timeout(30_000),
    });
    const body: BraveReply = (await reply.json().catch(() => null)) ?? {};
    if (reply.ok && body.type === "search") return body.web?.results ?? [];
    if (reply.ok && body.type === "news") return body.results ?? [];
    if (body.error?.code !== "RATE_LIMITED" || tries === MOST_TRIES) {
      const detail = body.error?.detail ?? "no search results";
      throw new Error(`Brave answered ${reply.status} (${detail}). ${advice(body.error?.code)}.`);
    }
    await new Promise((resolve) => setTimeout(resolve, 1100));
  }
}

function advice(code = ""): string {
  if (/TOKEN|QUOTA|USAGE|PLAN/.test(code))
    return "Ask the user to check BRAVE_API_KEY and its plan";
  return code === "VALIDATION" ? "Simplify the query" : "Try again later";
}

function toHit({ title, url, description, page_age }: BraveHit): Hit {
  const plain = (html: string): string => decodeHTMLStrict(html.replace(/<\/?strong>/g, ""));
  return {
    title: plain(title),
    url,
    snippet: plain(description ?? ""),
    date: page_age?.slice(0, 10),
  };
}
