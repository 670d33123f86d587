import { canonicalJson, type JsonSchema, tagsOf } from "#core";

/**
 * Looks up which of a new schema's choices could accept what an old choice did, so that an enum or
 * a union is not compared each with each. An unchanged one comes first: it mostly ends the search.
 */
export function successorsAmong(choices: JsonSchema[]): (was: JsonSchema) => JsonSchema[] {
  const byKey = new Map(choices.map((now) => [keyOf(now), now]));
  const types = choices
    .filter((now) => !("const" in now))
    .map((now) => ({ now, tags: tagsOf(now) }));

  return (was) => {
    const same = byKey.get(keyOf(was));
    const wasTags = new Map(tagsOf(was));
    const alike = types.filter(({ now }) => sameKind(was, now));
    const agreeing = alike.filter(({ tags }) =>
      tags.every(([name, tag]) => !wasTags.has(name) || wasTags.get(name) === tag),
    );
    // A branch with another tag accepts nothing, but the nearest still shows what has changed.
    const others = (agreeing.length > 0 ? agreeing : alike).map(({ now }) => now);
    return same ? [same, ...others.filter((now) => now !== same)] : others;
  };
}

function keyOf(choice: JsonSchema): string {
  return "const" in choice ? canonicalJson([choice.const]) : JSON.stringify(choice);
}

function sameKind(was: JsonSchema, now: JsonSchema): boolean {
  return (
    now.type === undefined ||
    now.type === was.type ||
    (now.type === "number" && was.type === "integer")
  );
}
