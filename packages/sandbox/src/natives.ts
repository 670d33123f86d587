import { formatBytes, importKey, MAX, settled, signOrVerify } from "#core";

/** While one waits on Node's pool of threads, its isolate sleeps and the worker serves other runs. */
type Native = (...args: string[]) => string | Promise<string>;
/** As a guest sees them: the line to its isolate waits for a promised answer. */
export type Natives = Record<string, (...args: string[]) => string>;

/** The longest URL that browsers accept. Parsing one can take many times its size. */
const MAX_URL_LENGTH = 2_097_152;
/** A key is parsed on the worker's own thread. */
const MAX_KEY_LENGTH = 1_048_576;
/** Room for the largest payload in base64. */
const MAX_DATA_LENGTH = 2 * MAX.payloadBytes;

/**
 * What the worker computes for guest libraries: strings in, a string out, and no I/O. Bytes travel
 * as "binary" text, one character for each. The isolate's memory limit does not reach here, so each
 * native refuses input past a length of its own.
 */
const NATIVES: Record<string, Native> = {
  binaryToBase64: recode("latin1", "base64"),
  base64ToBinary: recode("base64", "latin1"),
  textToBinary: recode("utf8", "latin1"),
  binaryToText: recode("latin1", "utf8"),
  textToBase64: recode("utf8", "base64"),
  base64ToText: recode("base64", "utf8"),

  digest: bounded("The data", MAX_DATA_LENGTH, (binary, algorithm) =>
    nodeCrypto().createHash(algorithm).update(binary, "latin1").digest("binary"),
  ),

  /** `key` is bytes, or the JSON of a JWK. Gives a settled `HeldKey`. */
  importKey: bounded("The key", MAX_KEY_LENGTH, async (format, key, settings) => {
    const data = format === "jwk" ? JSON.parse(key) : Buffer.from(key, "latin1");
    const { algorithm, extractable, usages } = JSON.parse(settings);
    return JSON.stringify(await settled(importKey(format, data, algorithm, extractable, usages)));
  }),
  /** Only for what comes out the same each time, or a run could not be played again. */
  signOrVerify: bounded("The data", MAX_DATA_LENGTH, async (settings, data, signature?: string) => {
    const { key, algorithm } = JSON.parse(settings);
    const given = signature === undefined ? undefined : Buffer.from(signature, "latin1");
    const work = signOrVerify(key, algorithm, Buffer.from(data, "latin1"), given);
    return JSON.stringify(await settled(work));
  }),

  /** Takes a URL and perhaps a base. Gives its parts as JSON, or `null` if it is not valid. */
  parseUrl: bounded("The URL", MAX_URL_LENGTH, (input, base?: string) => {
    try {
      return describeUrl(new URL(input, base));
    } catch {
      return "null";
    }
  }),
  changeUrl: bounded("The URL", MAX_URL_LENGTH, (href, part, value) =>
    describeUrl(Object.assign(new URL(href), { [part]: value })),
  ),
};

/** The natives of one run. Its random bytes follow its seed, so that it can be run again. */
export function nativesFor(seed: string): Natives {
  let draws = 0;
  // It gives as many bytes as its argument has characters.
  const randomBytes = bounded("The array", 65_536, ({ length: outputLength }) =>
    nodeCrypto()
      .createHash("shake256", { outputLength })
      .update(`${draws++} ${seed}`)
      .digest("binary"),
  );
  return { ...NATIVES, randomBytes } as Natives;
}

function bounded(subject: string, maxLength: number, native: Native): Native {
  return (...args) => {
    if (args.some((arg) => arg.length > maxLength)) {
      throw new RangeError(`${subject} is over the limit of ${formatBytes(maxLength)}.`);
    }
    return native(...args);
  };
}

function recode(from: BufferEncoding, to: BufferEncoding): Native {
  return bounded("The data", MAX_DATA_LENGTH, (data) => Buffer.from(data, from).toString(to));
}

function describeUrl(url: URL): string {
  const { href, origin, protocol, username, password, host, hostname, port } = url;
  const { pathname, search, hash } = url;
  const authority = { username, password, host, hostname, port };
  return JSON.stringify({ href, origin, protocol, ...authority, pathname, search, hash });
}

/** Loaded on first use, because it would add milliseconds to the start of every worker. */
function nodeCrypto(): typeof import("node:crypto") {
  return process.getBuiltinModule("node:crypto");
}
