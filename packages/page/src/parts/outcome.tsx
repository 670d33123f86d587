import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { Json } from "#core";
import { excerpt, formatDollars, formatTime } from "#core/portable";
import type { Answer } from "#web/wire";
import { Button, Toggle } from "./controls.js";
import { Pre, Table } from "./facts.js";
import { Trouble } from "./states.js";

const MOST = { rows: 500, columns: 40, characters: 100_000 };

type Row = Record<string, Json>;

/** How a run ended: its result or error, and its logs. */
export function Outcome({ of: answer, linked }: { of: Answer<Json>; linked?: boolean }): ReactNode {
  const { runId, usage, logs } = answer;
  const waits = !answer.ok && answer.error.code === "paused";
  return (
    <div className="stack">
      <p role="status" className={waits ? "box warn" : "hint"}>
        {waits ? "It waits for a person’s approval." : answer.ok ? "It succeeded" : "It failed"}
        {!waits &&
          usage &&
          ` in ${formatTime(usage.ms)}${usage.cost ? `, for ${formatDollars(usage.cost)}` : ""}.`}{" "}
        {linked && runId && <Link href={`/runs/${runId}`}>Open the run</Link>}
      </p>
      <Trouble of={answer} />
      {answer.ok && <Value label="Result" of={answer.value} />}
      <Logs of={logs} />
    </div>
  );
}

export function Logs({ of: logs = [] }: { of?: string[] }): ReactNode {
  return (
    logs.length > 0 && (
      <div className="stack">
        <h3>Logs</h3>
        <Long text={logs.join("\n")} file="logs.txt" />
      </div>
    )
  );
}

/** JSON as a table or as text, where it is one. */
export function Value({ label, of: value }: { label: string; of: Json }): ReactNode {
  const isTable = Array.isArray(value) && value.length > 0 && value.every(isRow);
  const plain = isTable ? "Table" : typeof value === "string" ? "Text" : undefined;
  const [view, setView] = useState<"plain" | "json">("plain");
  const isPlain = plain && view === "plain";
  return (
    <div className="stack">
      <div className="heading">
        <h3>{label}</h3>
        <div className="actions">
          {plain && (
            <Toggle
              label={`${label} as`}
              options={{ plain, json: "JSON" }}
              value={view}
              onChange={setView}
            />
          )}
        </div>
      </div>
      {isPlain && isTable ? (
        <Rows label={label} rows={value} />
      ) : isPlain ? (
        <Long text={String(value)} file="result.txt" />
      ) : (
        <Long text={JSON.stringify(value, null, 2)} file="result.json" />
      )}
    </div>
  );
}

function isRow(value: Json): value is Row {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function Rows({ label, rows }: { label: string; rows: Row[] }): ReactNode {
  const shown = rows.slice(0, MOST.rows).map((row) => new Map(Object.entries(row)));
  const names = [...new Set(shown.flatMap((row) => [...row.keys()]))];
  const head = names.slice(0, MOST.columns);
  const cell = (value: Json = ""): string =>
    typeof value === "string" && value.length < 500 ? value : excerpt(value, 500);
  return (
    <>
      <Table label={label} head={head}>
        {shown.map((row, index) => (
          <tr key={index}>
            {head.map((name) => (
              <td key={name} className="lines">
                {cell(row.get(name))}
              </td>
            ))}
          </tr>
        ))}
      </Table>
      {(rows.length > shown.length || names.length > head.length) && (
        <p className="hint">
          {shown.length} of {rows.length} rows and {head.length} of {names.length} columns are
          shown. The JSON has them all.
        </p>
      )}
    </>
  );
}

function Long({ text, file }: { text: string; file: string }): ReactNode {
  const download = (): void => {
    const href = URL.createObjectURL(new Blob([text]));
    Object.assign(document.createElement("a"), { href, download: file }).click();
    URL.revokeObjectURL(href);
  };
  return (
    <>
      <Pre>{text.slice(0, MOST.characters)}</Pre>
      {text.length > MOST.characters && (
        <p className="hint">
          Only the start is shown. <Button onClick={download}>Download it all</Button>
        </p>
      )}
    </>
  );
}
