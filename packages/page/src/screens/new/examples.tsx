import type { ReactNode } from "react";
import type { Case } from "#core";
import { parseTyped } from "../../client.js";
import { Button, Field } from "../../parts/controls.js";

/** An example as it is typed. */
export interface Typed {
  key: number;
  request: string;
  expected: string;
  given: string;
}

/** Rows that are still blank are left out. */
export function casesFrom(rows: Typed[]): Case[] {
  return rows.flatMap(({ request, expected, given }, index) => {
    if (!(request + expected + given).trim()) return [];
    const of = `of example ${index + 1}`;
    return {
      request: parseTyped(request, `The request ${of}`),
      expected: parseTyped(expected, `The result ${of}`),
      ...(given.trim() && { given: parseTyped<Case["given"]>(given, `The world ${of}`) }),
    } as Case;
  });
}

export function Examples({
  rows,
  onChange,
}: {
  rows: Typed[];
  onChange(rows: Typed[]): void;
}): ReactNode {
  const add = (): void =>
    onChange([...rows, { key: Date.now(), request: "", expected: "", given: "" }]);
  return (
    <fieldset>
      <legend>Examples</legend>
      <p className="hint">
        A request and the result that is right for it, as JSON. The tool must pass each.
      </p>
      {rows.map((row) => {
        const set = (change: Partial<Typed>): void =>
          onChange(rows.map((one) => (one === row ? { ...row, ...change } : one)));
        return (
          <div key={row.key} className="box">
            <div className="columns">
              <Field
                label="Request"
                kind="code"
                value={row.request}
                onChange={(request) => set({ request })}
              />
              <Field
                label="Result"
                kind="code"
                value={row.expected}
                onChange={(expected) => set({ expected })}
              />
            </div>
            <details>
              <summary>For a tool with effects</summary>
              <Field
                label="Its world"
                hint={
                  'The replies and files that it gets, such as {"fetch": [{"reply": {"json": []}}], "files": {"a.txt": "text"}}'
                }
                kind="code"
                value={row.given}
                onChange={(given) => set({ given })}
              />
            </details>
            <div>
              <Button onClick={() => onChange(rows.filter((one) => one !== row))}>Remove</Button>
            </div>
          </div>
        );
      })}
      <div>
        <Button onClick={add}>Add an example</Button>
      </div>
    </fieldset>
  );
}
