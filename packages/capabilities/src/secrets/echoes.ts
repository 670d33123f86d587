/** Finds known values in what comes back to a tool, and puts a stand-in where each was. */
export class Echoes {
  private readonly standIns = new Map<string, string>();

  add(value: string, standIn: string): void {
    // A server trims a header before it echoes it.
    this.standIns.set(value.trim() || value, standIn);
  }

  hideInBytes(bytes: Buffer): Buffer {
    if (this.standIns.size === 0) return bytes;
    // Latin-1 gives a character for each byte, so binary data passes through unharmed.
    return Buffer.from(this.hide(bytes.toString("latin1")), "latin1");
  }

  hide(text: string): string {
    if (this.standIns.size === 0) return text;
    // Longest first, so that no part of a value is left over when another value starts it.
    const known = [...this.standIns].sort(([a], [b]) => b.length - a.length);
    const anyValue = new RegExp(known.map(([value]) => `(${spellings(value)})`).join("|"), "gi");
    return text.replace(anyValue, (_echo, ...groups: unknown[]) => {
      const [, standIn = ""] = known[groups.findIndex((group) => group !== undefined)] ?? [];
      return standIn;
    });
  }
}

/** Encoders disagree on what to escape, so each character may be spelt in any of its ways. */
function spellings(value: string): string {
  return value.replace(/[^a-z\d]/giu, (character) => {
    const bytes = Buffer.from(character);
    const ways = new Set([
      // Twice over, as in an address that is a parameter of another.
      bytes.toString("hex").replace(/../g, "%25$&"),
      bytes.toString("hex").replace(/../g, "%$&"),
      unicodeEscapes(character),
      JSON.stringify(character).slice(1, -1),
      ...(character === "/" ? ["\\/"] : []),
      ...(character === " " ? ["+"] : []),
      bytes.toString("latin1"),
      character,
    ]);
    // A regular expression reads `\uXXXX` as that very character, whatever it is.
    return `(?:${[...ways].map(unicodeEscapes).join("|")})`;
  });
}

function unicodeEscapes(text: string): string {
  return text.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
