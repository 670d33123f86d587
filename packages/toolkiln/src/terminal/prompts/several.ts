import { type Proposal, plural } from "#core";
import { proposalView, whole } from "../views/proposal.js";
import { severalView } from "../views/several.js";
import { choose, paint, show, tick } from "./console.js";

/** Shows several saves on one screen, and gives the names that are accepted. Backing out gives none. */
export async function decideSeveral(proposals: Proposal[], failed: string[]): Promise<string[]> {
  const names = proposals.map(({ name }) => name);
  let chosen = names;
  show(["", ...severalView(paint, proposals, failed), ""]);
  for (;;) {
    const left = names.filter((name) => !chosen.includes(name));
    const count = `${left.length > 0 ? `${chosen.length} of ` : ""}${plural(names.length, "tool")}`;
    const choices = {
      accept: chosen.length > 0 && "Accept",
      read: "Look at a tool",
      leave: "Leave some out",
      none: "Approve none",
    };
    switch (await choose(`Approve ${count}?`, choices, "read")) {
      case "accept":
        return chosen;
      case "read":
        await lookAtOne(proposals);
        break;
      case "leave":
        chosen = (await tick("Tools to approve", names, chosen)) ?? chosen;
        break;
      default:
        return [];
    }
  }
}

/** Its diff is on the screen already, so this has the whole source, and every case. */
async function lookAtOne(proposals: Proposal[]): Promise<void> {
  const names = Object.fromEntries(proposals.map(({ name }) => [name, name]));
  const picked = await choose("Which tool?", names, proposals[0]?.name ?? "");
  const proposal = proposals.find(({ name }) => name === picked);
  if (proposal) show(["", ...proposalView(paint, whole(proposal)), ""]);
}
