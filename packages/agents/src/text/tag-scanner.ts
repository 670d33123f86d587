/** A call, as `<name {"a": 1}>` spells it. */
export interface Tag {
  name: string;
  /** What stood between the name and the `>`. It may not be valid JSON. */
  json: string;
  /** `false` if the reply ended, or another tag began, before the `>`. */
  closed: boolean;
}

type State = "start" | "text" | "name" | "gap" | "json" | "string" | "escape" | "thought";

const END_OF_THOUGHT = "</think>";

/** How arguments begin, even with the wrong quotes. `<Card {...props}>` is no call. */
const ARGUMENTS = /^\{\s*(["'}]|\w+\s*:|$)/;

/** Finds tags one character at a time, so it cannot matter where a stream's chunks split. */
export class TagScanner {
  #state: State = "start";
  #name = "";
  #json = "";
  #thoughtTail = "";
  #opensReply = false;

  /** The tag that this character ends, if it ends one. */
  read(character: string): Tag | undefined {
    const ends = this.#state === "json" && (character === ">" || character === "<");
    const tag = ends ? this.#tag(character === ">") : undefined;
    this.#state = this.#next(character);
    return tag;
  }

  /** The tag that the reply ended inside, if any. */
  end(): Tag | undefined {
    return ["json", "string", "escape"].includes(this.#state) ? this.#tag(false) : undefined;
  }

  #next(character: string): State {
    switch (this.#state) {
      case "start":
        return /\s/.test(character) ? "start" : this.#inText(character);
      case "text":
        return this.#inText(character);
      case "name":
        return this.#inName(character);
      case "gap":
        return this.#inGap(character);
      case "json":
        if (character === ">" || character === "<") return this.#inText(character);
        return this.#keep(character, character === '"' ? "string" : "json");
      case "string":
        if (character === "\\") return this.#keep(character, "escape");
        return this.#keep(character, character === '"' ? "json" : "string");
      case "escape":
        return this.#keep(character, "string");
      case "thought":
        this.#thoughtTail = (this.#thoughtTail + character).slice(-END_OF_THOUGHT.length);
        return this.#thoughtTail === END_OF_THOUGHT ? "text" : "thought";
    }
  }

  #inText(character: string): State {
    if (character !== "<") return "text";
    this.#opensReply = this.#state === "start";
    this.#name = "";
    this.#json = "";
    return "name";
  }

  #inName(character: string): State {
    if ((this.#name ? /[\w-]/ : /[A-Za-z]/).test(character)) {
      this.#name += character;
      return "name";
    }
    // A reasoning model opens with its thoughts, and a call that it only considers is not made.
    if (this.#opensReply && this.#name === "think" && character === ">") return "thought";
    return this.#name ? this.#inGap(character) : this.#inText(character);
  }

  #inGap(character: string): State {
    if (character === "{") return this.#keep(character, "json");
    return /\s/.test(character) ? "gap" : this.#inText(character);
  }

  #keep(character: string, next: State): State {
    this.#json += character;
    return next;
  }

  #tag(closed: boolean): Tag | undefined {
    const json = this.#json.replace(/\/$/, "");
    return ARGUMENTS.test(json) ? { name: this.#name, json, closed } : undefined;
  }
}
