import { attempt, type Permissions, type SharedSources } from "#core";
import { type Brief, type CatalogEntry, type Host, searchCatalog } from "#toolbox";

const MOST_RELATED = 5;
const MOST_SHARED_TEXT = 20_000;
/** The share of their words that two purposes have in common when they are worth a mention. */
const LIKENESS = 0.5;

/** What the toolbox and its host offer to a new tool. */
export interface Surroundings {
  /** The few tools that best fit the task, and that it would be allowed to call. */
  related: CatalogEntry[];
  /** Notes on tools that seem to do the same job. */
  similar: string[];
  packages: Record<string, string>;
  /** The shared modules, as many as fit in a prompt. */
  shared: SharedSources;
  allows: readonly Permissions[];
}

export async function surroundingsOf(
  host: Host,
  { name, purpose, replaces }: Brief,
): Promise<Surroundings> {
  const { installedPackages } = await import("#compiler");
  const found = await searchCatalog(purpose.slice(0, 1000), {
    ...host.options,
    limit: MOST_RELATED + 1,
  });
  const others = (found.ok ? found.value : [])
    .filter((tool) => tool.name !== name)
    .slice(0, MOST_RELATED);
  const alike = replaces
    ? []
    : others.filter((tool) => likeness(purpose, headline(tool)) >= LIKENESS);
  return {
    related: others.filter((tool) => host.allows.every(({ tools }) => tools?.includes(tool.name))),
    similar: alike.map((tool) => `A similar tool already exists: ${tool.name} (${headline(tool)})`),
    packages: await installedPackages(host.dir),
    shared: await sharedModulesOf(host),
    allows: host.allows,
  };
}

async function sharedModulesOf({ store }: Host): Promise<SharedSources> {
  const modules: SharedSources = {};
  let room = MOST_SHARED_TEXT;
  for (const file of await store.shared.list()) {
    const read = await attempt(() => store.shared.read(file));
    if (!read.ok || !read.value || read.value.length > room) continue;
    modules[file] = read.value;
    room -= read.value.length;
  }
  return modules;
}

function headline({ description }: CatalogEntry): string {
  return description.split("\n\n")[0] ?? "";
}

function likeness(a: string, b: string): number {
  const [first, second] = [wordStarts(a), wordStarts(b)];
  const shared = [...first].filter((word) => second.has(word)).length;
  return shared < 2 ? 0 : (2 * shared) / (first.size + second.size);
}

/** Four letters make "counts" meet "counting"; shorter Latin words say little about a purpose. */
function wordStarts(text: string): Set<string> {
  const segments = new Intl.Segmenter(undefined, { granularity: "word" }).segment(
    text.slice(0, 1000).toLowerCase(),
  );
  const words = [...segments].filter(
    ({ isWordLike, segment }) => isWordLike && !/^[a-z]{1,3}$/.test(segment),
  );
  return new Set(words.map(({ segment }) => segment.slice(0, 4)));
}
