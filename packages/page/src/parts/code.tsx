import { lazy, type ReactNode, useState } from "react";
import type { EditorProps } from "../editor/editor.js";
import { Toggle } from "./controls.js";
import { Boundary } from "./states.js";

const Editor = lazy(() => import("../editor/editor.js"));

export function Code(props: EditorProps): ReactNode {
  return (
    <Boundary>
      <Editor {...props} />
    </Boundary>
  );
}

/** A file's source, or its changes if it has an earlier one. */
export function Source({ label, source, previous, untested }: EditorProps): ReactNode {
  const [view, setView] = useState<"diff" | "whole">("diff");
  const differs = Boolean(previous) && previous !== source;
  return (
    <div className="stack">
      <div className="heading">
        <h3 className="mono">{label}</h3>
        {previous === source && <span className="hint">unchanged</span>}
        <div className="actions">
          {differs && (
            <Toggle
              label={`${label} as`}
              options={{ diff: "Changes", whole: "Whole file" }}
              value={view}
              onChange={setView}
            />
          )}
        </div>
      </div>
      <Code
        {...{ label, source, untested }}
        key={view + source}
        previous={differs && view === "diff" ? previous : undefined}
      />
    </div>
  );
}
