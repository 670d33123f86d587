import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { useApi, useFilters, useSettled } from "../hooks.js";
import { Button, Field } from "../parts/controls.js";
import { Table, When } from "../parts/facts.js";
import { Screen, Tabs } from "../parts/screen.js";
import { Empty, Loaded } from "../parts/states.js";
import { RUN_TABS } from "./runs/runs.js";

const PAGE = 100;

export function Audit(): ReactNode {
  const [{ name = "" }, change] = useFilters<{ name?: string }>();
  const [limit, setLimit] = useState(PAGE);
  const query = { name: useSettled(name.trim(), 200), limit };
  return (
    <Screen title="Audit list">
      <Tabs label="Records" links={RUN_TABS} />
      <search className="filters">
        <Field
          label="Tool’s name"
          kind="search"
          value={name}
          onChange={(name) => change({ name })}
        />
      </search>
      <Loaded from={useApi("GET /audit", { query }, { keep: true })}>
        {(entries) =>
          entries.length === 0 ? (
            <Empty>No decision is on record.</Empty>
          ) : (
            <>
              <Table label="Decisions" head={["Tool", "Action", "By", "When", "Note"]}>
                {entries.map(({ at, action, name, version, by, runId, note }, index) => (
                  <tr key={index}>
                    <td className="plain">
                      <Link href={`/tools/${name}`}>{name}</Link>{" "}
                      <span className="hint">{version && `v${version}`}</span>
                    </td>
                    <td className="plain">
                      {action} {runId && <Link href={`/runs/${runId}`}>a run</Link>}
                    </td>
                    <td className="plain">{by}</td>
                    <td className="plain">
                      <When time={at} />
                    </td>
                    <td className="note">{note}</td>
                  </tr>
                ))}
              </Table>
              {entries.length === limit && limit < 10_000 && (
                <div>
                  <Button onClick={() => setLimit(limit + PAGE)}>Show more</Button>
                </div>
              )}
            </>
          )
        }
      </Loaded>
    </Screen>
  );
}
