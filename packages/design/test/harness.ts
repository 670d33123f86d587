import { approve } from "#toolkiln";
import { designServer } from "../../../test/support/design.js";
import { testToolbox } from "../../../test/support/toolbox.js";

/**
 * A toolbox on a scripted endpoint. Its reviewer gives `decisions` in order and then accepts, and
 * keeps what it was shown in `reviews`.
 */
export async function workshop(script, decisions = []) {
  const server = await designServer(script);
  const reviews = [];
  const events = [];
  const onInterrupt = ({ effect, data, fallback }) => {
    if (effect === "std::toolbox::review") return decisions[reviews.push(data) - 1] ?? approve();
    return effect === "std::toolbox::save" && fallback === "pause" ? approve() : undefined;
  };
  const box = testToolbox({
    ...server.options,
    onInterrupt,
    onEvent: (event) => events.push(event),
  });
  return { ...server, box, reviews, events };
}
