import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { javascript } from "@codemirror/lang-javascript";
import { bracketMatching, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, lintKeymap } from "@codemirror/lint";
import { unifiedMergeView } from "@codemirror/merge";
import { EditorState, type Extension, RangeSet, type Text } from "@codemirror/state";
import {
  Decoration,
  EditorView,
  GutterMarker,
  gutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { UNSEEN, visible } from "#core/portable";

/** Lines wrap, so that no code can hide off to the right. */
export function basics(label: string): Extension {
  return [
    EditorView.cspNonce.of(document.querySelector<HTMLElement>("script[nonce]")?.nonce ?? ""),
    EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
    EditorView.lineWrapping,
    lineNumbers(),
    javascript({ typescript: true }),
    syntaxHighlighting(classHighlighter),
  ];
}

/** Tab is left to move the focus. */
export function editing(onChange: (source: string) => void): Extension {
  const render = (code: number): HTMLElement =>
    Object.assign(document.createElement("span"), {
      className: "unseen",
      textContent: visible(String.fromCodePoint(code)),
    });
  return [
    history(),
    indentOnInput(),
    bracketMatching(),
    lintGutter(),
    highlightSpecialChars({ specialChars: new RegExp(UNSEEN), render }),
    keymap.of([...defaultKeymap, ...historyKeymap, ...lintKeymap]),
    EditorView.updateListener.of(
      ({ docChanged, state }) => docChanged && onChange(state.doc.toString()),
    ),
  ];
}

export function reading(doc: Text, previous: string | undefined, untested: number[]): Extension {
  const starts = untested.filter((line) => line <= doc.lines).map((line) => doc.line(line).from);
  const shaded = Decoration.line({ class: "untested" });
  const merge = (original: string): Extension =>
    unifiedMergeView({
      original,
      mergeControls: false,
      collapseUnchanged: { margin: 3, minSize: 6 },
    });
  return [
    EditorState.readOnly.of(true),
    EditorView.editable.of(false),
    EditorView.decorations.of(Decoration.set(starts.map((start) => shaded.range(start)))),
    gutter({
      class: "marks",
      markers: () => RangeSet.of(starts.map((start) => UNTESTED.range(start))),
    }),
    previous === undefined ? [] : merge(visible(previous)),
  ];
}

const UNTESTED = new (class extends GutterMarker {
  override toDOM(): Node {
    return document.createTextNode("!");
  }
})();
