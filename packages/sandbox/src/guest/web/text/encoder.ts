import { bridge, tagClass } from "../runtime.js";
import { fromBinary } from "./binary.js";

export class TextEncoder {
  get encoding(): string {
    return "utf-8";
  }

  encode(text: unknown = ""): Uint8Array {
    return fromBinary(bridge.compute("textToBinary", `${text}`));
  }

  encodeInto(text: string, target: Uint8Array): { read: number; written: number } {
    let read = 0;
    let written = 0;
    for (const character of text) {
      const size = utf8Size(character);
      if (written + size > target.length) break;
      read += character.length;
      written += size;
    }
    target.set(this.encode(text.slice(0, read)));
    return { read, written };
  }
}
tagClass(TextEncoder, "TextEncoder");

function utf8Size(character: string): number {
  if (character.length === 2) return 4;
  if (character < "\u0080") return 1;
  return character < "\u0800" ? 2 : 3;
}
