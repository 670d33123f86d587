import { setDiagnostics } from "@codemirror/lint";
import { Text } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { type ReactNode, useEffect, useEffectEvent, useRef } from "react";
import type { Diagnostic } from "#core";
import { visible } from "#core/portable";
import { basics, editing, reading } from "./extensions.js";

/** Only `diagnostics` is read again once it is on the screen. */
export interface EditorProps {
  label: string;
  source: string;
  /** Shown as a diff against this. */
  previous?: string;
  untested?: number[];
  /** Without it, the source can only be read. */
  onChange?(source: string): void;
  diagnostics?: Diagnostic[];
}

export default function Editor(props: EditorProps): ReactNode {
  const { label, source, previous, untested = [], onChange, diagnostics } = props;
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const changed = useEffectEvent((text: string) => onChange?.(text));
  const open = useEffectEvent(() => {
    const doc = Text.of(
      (onChange ? source : visible(source)).replace(/\n$/, onChange ? "\n" : "").split("\n"),
    );
    const mode = onChange ? editing(changed) : reading(doc, previous?.replace(/\n$/, ""), untested);
    return new EditorView({
      doc,
      extensions: [basics(label), mode],
      parent: parent.current ?? undefined,
    });
  });

  useEffect(() => {
    view.current = open();
    return () => view.current?.destroy();
  }, []);

  useEffect(() => {
    const state = view.current?.state;
    if (!state || !diagnostics) return;
    const marks = diagnostics.map(({ message, file, line = 1, column = 1 }) => {
      const { from: start, to: end } = state.doc.line(file ? 1 : Math.min(line, state.doc.lines));
      const from = Math.min(start + column - 1, end);
      return {
        from,
        to: state.wordAt(from)?.to ?? end,
        severity: "error",
        message: visible(message),
      } as const;
    });
    view.current?.dispatch(setDiagnostics(state, marks));
  }, [diagnostics]);

  return <div ref={parent} className={onChange ? "code editable" : "code"} />;
}
