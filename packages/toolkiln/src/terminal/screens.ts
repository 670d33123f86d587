// What the command line shares with the terminal handler. It is loaded only when a person is to be
// shown or asked something, as a plain run needs neither a highlighter nor prompts.
export { decidePause, terminal } from "./handler.js";
export { choose, dialogue, hasTerminal, show } from "./prompts/console.js";
export { editFile } from "./prompts/editor.js";
export { decideEffect } from "./prompts/effect.js";
export { decideSeveral } from "./prompts/several.js";
export { answersInMemory } from "./standing-answers.js";
export { effectView } from "./views/effect.js";
export { limitsView, powersView } from "./views/facts.js";
export { LABEL_WIDTH, labelled } from "./views/layout.js";
export { frameView } from "./views/outcome.js";
export { changesView, outlineView, proposalView } from "./views/proposal.js";
export { sourceView } from "./views/source.js";
export { testsView } from "./views/tests.js";
