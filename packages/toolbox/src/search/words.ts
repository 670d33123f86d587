const WORD = /[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu;

/** Scripts whose words are found as overlapping pairs of characters. */
const PAIRED = String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}`;
/** Alphabets written without spaces, whose words are found with a dictionary. */
const UNSPACED = String.raw`\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const RUN = new RegExp(`([${PAIRED}]+)|([${UNSPACED}]{1,500})|[^${PAIRED}${UNSPACED}]+`, "gu");

/** The joints of `parseHTMLTable2`. The plural in `listURLs` is not one. */
const HUMP = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|(?<=\p{L})(?=\p{N})/u;

/** Marks that people leave out when they type. In Indic scripts, marks are vowels and stay. */
const ACCENTS = /(?<=[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{sc=Arabic}\p{sc=Hebrew}])\p{M}+/gu;

/** Letters whose stroke or ligature Unicode does not take apart. */
const PLAIN: Record<string, string> = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i" };

const dictionary = new Intl.Segmenter("th", { granularity: "word" });

/** The words of a text or a name in any script, in lower case and without accents. */
export function wordsOf(text: string): string[] {
  const runs = (text.normalize().match(WORD) ?? []).flatMap((word) => [...word.matchAll(RUN)]);
  return runs.flatMap(([run, paired, unspaced]) => {
    if (paired) return pairsOf(run.normalize("NFKC"));
    if (unspaced) return Array.from(dictionary.segment(run), ({ segment }) => segment);
    // `YouTube` is kept whole too, for whoever types `youtube`.
    const parts = run.split(HUMP);
    return (parts.length > 1 ? [run, ...parts] : parts).map(fold);
  });
}

/** A name with its case and punctuation gone, so that `get user` spells `getUser`. */
export function spelling(name: string): string {
  return fold(name.match(WORD)?.join("") ?? "");
}

function fold(word: string): string {
  const bare = word.normalize("NFKD").toLowerCase().replace(ACCENTS, "");
  return bare.replace(/\P{ASCII}/gu, (letter) => PLAIN[letter] ?? letter);
}

/** A Chinese character can be a word by itself, which a syllable seldom is. */
function pairsOf(run: string): string[] {
  const characters = [...run];
  if (characters.length === 1) return characters;
  const pairs = characters.slice(1).map((second, i) => characters[i] + second);
  return [...pairs, ...characters.filter((character) => /\p{sc=Han}/u.test(character))];
}
