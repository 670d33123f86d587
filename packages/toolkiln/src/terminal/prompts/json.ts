import { attempt, type Json, parseJson } from "#core";
import { errorView } from "../views/outcome.js";
import { askLine, paint, show } from "./console.js";

/** Asks until the answer is JSON. `undefined` if the person backs out or types nothing. */
export async function askJson(message: string): Promise<Json | undefined> {
  for (;;) {
    const text = await askLine(message);
    if (!text) return undefined;
    const parsed = await attempt(() => parseJson(text, "That"));
    if (parsed.ok) return parsed.value as Json;
    show(errorView(paint, parsed.error));
  }
}
