import { cutShort } from "#capabilities";
import type { Interrupt } from "#core";

/** What an action would send or change, cut short. Its text is not yet safe to show. */
export interface Stake {
  label: "Body" | "Diff" | "Prompt" | "Request";
  text: string;
}

export function stakeOf({ effect, data }: Interrupt): Stake | undefined {
  switch (effect) {
    case "std::fetch":
      return data.body ? { label: "Body", text: data.body } : undefined;
    case "std::write":
      return data.diff ? { label: "Diff", text: data.diff } : undefined;
    case "std::llm":
      return { label: "Prompt", text: cutShort(data.prompt) };
    case "std::call":
    case "std::run":
      if (data.request === undefined) return undefined;
      return { label: "Request", text: cutShort(JSON.stringify(data.request, null, 2)) };
    case "std::uncertain":
      return stakeOf({ effect: data.effect, data: data.data } as unknown as Interrupt);
    default:
      return undefined;
  }
}
